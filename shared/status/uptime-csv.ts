import { toCsv } from "../lib/csv.ts";
import type { ComponentReport, Uptime, UptimeReport } from "./model.ts";

const COLUMNS = ["period", "component", "name", "group", "uptime_percent", "coverage_percent"];

/** RFC 4180. A row for each component's month, or for each of its days. Uptime that was never observed is empty. */
export function uptimeCsv(
  report: UptimeReport,
  components: readonly ComponentReport[],
  { month, by }: { month: string; by: "month" | "day" },
): string {
  const rows = report.components.flatMap((total) => {
    const { name, group } = components.find(({ id }) => id === total.id) ?? {};
    const row = (period: string, { uptime, coverage }: Uptime) => [
      period,
      total.id,
      name,
      group,
      uptime === undefined ? undefined : percent(uptime),
      percent(coverage),
    ];
    return by === "day" ? total.days.map((day) => row(day.date, day)) : [row(month, total)];
  });
  return toCsv([COLUMNS, ...rows]);
}

/** Rounds down. The nudge keeps 0.9458, which a float holds as a hair less, from becoming 94.5799. */
const percent = (fraction: number) => Math.floor(fraction * 1e6 + 1e-6) / 1e4;
