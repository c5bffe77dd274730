/** How long a fetched list of days is used. Today's figures keep changing. */
const FRESH_FOR = 30_000;

/** By the address of a component's page: its runs of days, newest first. */
const fetched = new Map<string, { at: number; loading?: Promise<void>; runs: Element[] }>();

const pageOf = (bar: HTMLElement) => bar.closest(".component")?.querySelector(".axis a")?.getAttribute("href") ?? "";
const isCompact = (bar: HTMLElement) => !bar.querySelector("title");

/** What there is to say of a day, and where its incidents are listed if it had any. */
export function detailOf(bar: HTMLElement, day: number, time: number): { lines: string[]; address?: string } {
  if (!isCompact(bar)) {
    // A run's path starts `M{its first day}`, and its title starts with its dates.
    const startOf = (path: Element) => Number.parseInt(path.getAttribute("d")?.slice(1) ?? "", 10);
    const path = [...bar.querySelectorAll("path")].findLast((each) => startOf(each) <= day);
    return { lines: path?.textContent?.split("\n").slice(1) ?? [], address: path?.parentElement?.dataset.href };
  }
  const id = `day-${new Date(time).toISOString().slice(0, 10)}`;
  const run = fetched.get(pageOf(bar))?.runs.find((each) => each.id <= id);
  const lines = [...(run?.querySelectorAll("p, a") ?? [])].slice(0, 4).map(({ textContent }) => textContent ?? "");
  return { lines, address: run?.querySelector("a") ? `${pageOf(bar)}#${run.id}` : undefined };
}

/** A compact bar has no text, so it is taken from the component's own page. Undefined if there is nothing to wait for. */
export function fetchDetails(bar: HTMLElement): Promise<void> | undefined {
  if (!isCompact(bar)) return undefined;
  const page = pageOf(bar);
  const known = fetched.get(page);
  if (known && Date.now() - known.at < FRESH_FOR) return known.loading;

  const loading = fetch(page)
    .then(async (response) => new DOMParser().parseFromString(await response.text(), "text/html"))
    .then((list) => [...list.querySelectorAll(".day")])
    .catch(() => [])
    .then((runs) => {
      // A request that failed is tried again after a second.
      fetched.set(page, { at: Date.now() - (runs.length > 0 ? 0 : FRESH_FOR - 1000), runs });
    });
  fetched.set(page, { at: Date.now(), loading, runs: known?.runs ?? [] });
  return loading;
}
