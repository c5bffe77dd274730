import { favicon } from "../../shared/public/views/parts/tone.ts";
import { prepareDays, watchDays } from "./days.ts";
import { morph } from "./morph.ts";
import { localizeTimes, words } from "./times.ts";

const SHORTEST_WAIT = 2000;
const LONGEST_WAIT = 30_000;
const TIMEOUT = 10_000;

/** The server's clock minus the reader's, so that a wrong clock does not give the data a wrong age. */
let skew = 0;
let failures = 0;
let timer: number | undefined;

function enhance(root: Document) {
  localizeTimes(root, "time", Date.now() + skew);
  prepareDays(root);
}

function setIcon(href: string | null | undefined) {
  if (href) document.querySelector("link[rel=icon]")?.setAttribute("href", href);
}

function goGrey() {
  document.documentElement.classList.add("offline");
  for (const element of document.querySelectorAll(".when-offline")) element.removeAttribute("hidden");
  document.title = words.cannotRefresh ?? "";
  setIcon(favicon("muted"));
}

const readerZone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
/** Set on a page that groups by month. Only the server can regroup it, because a month's count spans several pages. */
const monthsZone = document.querySelector<HTMLElement>("[data-zone]")?.dataset.zone;

async function load() {
  const address = new URL(location.href);
  if (monthsZone) address.searchParams.set("zone", readerZone);
  const response = await fetch(address, { cache: "no-cache", signal: AbortSignal.timeout(TIMEOUT) });
  // The session of a members-only page has ended. Loading it again leads to the sign-in page.
  if (response.status === 401 && response.headers.get("WWW-Authenticate") === "Bearer") location.reload();
  const next = new DOMParser().parseFromString(await response.text(), "text/html");
  const [page, nextPage] = [document, next].map((each) => each.getElementById("page"));
  // A proxy's error page or a captive portal is no news either.
  if (!page || !nextPage) throw new Error("Not a status page");

  skew = Date.parse(response.headers.get("date") ?? "") - Date.now() || 0;
  enhance(next);
  morph(page, nextPage);
  document.title = next.title;
  setIcon(next.querySelector("link[rel=icon]")?.getAttribute("href"));
  document.documentElement.classList.remove("offline");
}

function schedule() {
  const refresh = Number(document.getElementById("page")?.dataset.refresh);
  const wait = failures === 1 ? SHORTEST_WAIT : Math.min(LONGEST_WAIT, Math.max(SHORTEST_WAIT, refresh));
  clearTimeout(timer);
  timer = window.setTimeout(update, wait);
}

async function update() {
  try {
    await load();
    failures = 0;
  } catch {
    // One lost request is retried at once, and is not worth an alarm.
    if (++failures > 1) goGrey();
  }
  schedule();
}

enhance(document);
watchDays();
if (monthsZone && monthsZone !== readerZone) update();
else schedule();
setInterval(() => localizeTimes(document, "[data-format=age]", Date.now() + skew), 1000);
document.addEventListener("visibilitychange", () => document.hidden || update());
addEventListener("online", update);
addEventListener("offline", update);
