import { DAY } from "../../shared/lib/durations.ts";
import { dateFormat } from "../../shared/public/views/parts/format.ts";
import { detailOf, fetchDetails } from "./day-details.ts";
import { locale, words } from "./times.ts";

const popup = Object.assign(document.createElement("div"), { className: "popup", hidden: true, ariaHidden: "true" });
const cursor = Object.assign(document.createElement("div"), { className: "cursor", hidden: true });

/** A finger cannot hover, so its tap only shows the day, and this link leads on. */
const link = Object.assign(document.createElement("a"), { textContent: words.openDay, tabIndex: -1 });

const periodOf = (bar: HTMLElement) => bar.closest<HTMLElement>("[data-days]")?.dataset ?? {};
const lastDay = (bar: HTMLElement) => Number(periodOf(bar).days) - 1;
const chosenDay = (bar: HTMLElement) => Number(bar.getAttribute("aria-valuenow"));
const barOf = ({ target }: Event) => (target instanceof Element ? target.closest<HTMLElement>(".days") : null);

let shownBar: HTMLElement | undefined;

const timeOf = (bar: HTMLElement, day: number) => Date.parse(periodOf(bar).from ?? "") + day * DAY;

function choose(bar: HTMLElement, day: number): string {
  const date = dateFormat("day", "UTC", locale).format(timeOf(bar, day));
  const text = [date, ...detailOf(bar, day, timeOf(bar, day)).lines].join("\n");
  bar.setAttribute("aria-valuenow", String(day));
  bar.setAttribute("aria-valuetext", text);
  return text;
}

const addressOf = (bar: HTMLElement) => detailOf(bar, chosenDay(bar), timeOf(bar, chosenDay(bar))).address;

function show(bar: HTMLElement, wanted: number) {
  const day = Math.max(0, Math.min(lastDay(bar), wanted));
  popup.textContent = choose(bar, day);
  shownBar = bar;
  fetchDetails(bar)?.then(() => shownBar === bar && show(bar, chosenDay(bar)));
  const address = addressOf(bar);
  if (address) popup.append(Object.assign(link, { href: address }));
  popup.hidden = cursor.hidden = false;

  const { left, top, width, height } = bar.getBoundingClientRect();
  const step = width / (lastDay(bar) + 1);
  const x = left + day * step;
  const popupLeft = Math.max(left, Math.min(x - popup.offsetWidth / 2, left + width - popup.offsetWidth));
  popup.style.cssText = `left:${popupLeft + scrollX}px;top:${top + height + scrollY}px`;
  cursor.style.cssText = `left:${x + scrollX}px;top:${top + scrollY}px;width:${step * 0.75}px;height:${height}px`;
}

function hide() {
  shownBar = undefined;
  popup.hidden = cursor.hidden = true;
}

async function openDay(bar: HTMLElement) {
  await fetchDetails(bar);
  const address = addressOf(bar);
  if (address) location.assign(address);
}

function onPointer(event: PointerEvent) {
  if (event.target === link) return;
  const bar = barOf(event);
  if (!bar) return hide();
  const { left, width } = bar.getBoundingClientRect();
  show(bar, Math.floor(((event.clientX - left) / width) * (lastDay(bar) + 1)));
  if (event.type === "pointerup" && event.pointerType === "mouse" && event.button === 0) openDay(bar);
}

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

function onKey(event: KeyboardEvent) {
  const bar = barOf(event);
  const step = STEPS[event.key];
  if (event.key === "Escape") hide();
  if (bar && event.key === "Enter") openDay(bar);
  if (!bar || !step || event.altKey || event.metaKey) return;
  event.preventDefault();
  show(bar, chosenDay(bar) + step);
}

/** Turns each uptime bar into a slider over its days, for the keyboard and for screen readers. */
export function prepareDays(root: Document) {
  for (const bar of root.querySelectorAll<HTMLElement>(".days")) {
    bar.tabIndex = 0;
    bar.setAttribute("role", "slider");
    const name = bar.closest(".component")?.querySelector("h3")?.textContent ?? "";
    bar.setAttribute("aria-label", words.barLabel?.split("{name}").join(name) ?? name);
    bar.setAttribute("aria-valuemax", String(lastDay(bar)));
    choose(bar, lastDay(bar));
    // A slider may hold no links, so the script follows them itself.
    for (const anchor of bar.querySelectorAll<SVGAElement>("a[href]")) {
      anchor.dataset.href = anchor.href.baseVal;
      anchor.removeAttribute("href");
    }
  }
}

export function watchDays() {
  document.body.append(cursor, popup);
  for (const type of ["pointermove", "pointerup"] as const) document.addEventListener(type, onPointer);
  // Otherwise the bar would lose the focus, and the link would be hidden before its click arrived.
  link.addEventListener("mousedown", (event) => event.preventDefault());
  document.addEventListener("keydown", onKey);
  document.addEventListener("focusout", hide);
  document.addEventListener("focusin", (event) => {
    const bar = barOf(event);
    if (bar) show(bar, chosenDay(bar));
  });
  addEventListener("resize", hide);
}
