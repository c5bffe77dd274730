import { isDefined, sumBy } from "../../lib/collections.ts";
import type { PublicLatency } from "../../status/response-times.ts";
import { useView } from "./view.tsx";

/** Whole steps of height keep the path short, and fifty of them within the page's weight. */
const HEIGHT = 20;

/** A line with a gap for each hour that has no figure. An hour between two gaps is drawn as a dot. */
function pathOf(hourlyMs: PublicLatency["hourlyMs"], highest: number): string {
  const heightOf = (ms: number) => HEIGHT - Math.round((HEIGHT * ms) / highest);
  const steps = hourlyMs.map((ms, hour) => {
    const before = hourlyMs[hour - 1];
    if (ms === null) return "";
    return isDefined(before) ? `l1 ${heightOf(ms) - heightOf(before)}` : `M${hour} ${heightOf(ms)}h0`;
  });
  return steps.join("");
}

export function Latency({ latency: { hourlyMs } }: { latency: PublicLatency }) {
  const { t } = useView();
  const known = hourlyMs.filter(isDefined);
  const highest = Math.max(...known);
  return (
    <p class="latency">
      <span>{t("latency.title")}</span>
      <svg viewBox={`0 0 ${hourlyMs.length - 1} ${HEIGHT}`} preserveAspectRatio="none" role="img">
        <title>{t("latency.slowest", { count: highest })}</title>
        <path d={pathOf(hourlyMs, highest || 1)} />
      </svg>
      <b>{t("latency.average", { count: Math.round(sumBy(known, (ms) => ms) / known.length) })}</b>
    </p>
  );
}
