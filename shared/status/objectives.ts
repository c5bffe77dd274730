import * as z from "zod";
import type { ComponentConfig } from "../config/config.ts";
import type { Month } from "../lib/days.ts";
import { duration, MINUTE } from "../lib/time.ts";
import { type StatusSpan, timeTotals, uptime } from "./uptime.ts";

export const ObjectiveReport = z
  .object({
    component: z.string().describe("The component's id."),
    name: z.string(),
    month: z.string().describe("Like 2027-01, in the page's time zone."),
    objective: z.number().describe("From 0 to 1, so 99.9% is 0.999."),
    uptime: z.number().optional().describe("From 0 to 1, rounded down. Absent when nothing was observed."),
    coverage: z.number().describe("The observed share of the month so far."),
    budgetMinutes: z.number().describe("The downtime that the objective allows in the month, without maintenance."),
    spentMinutes: z.number().describe("The downtime so far. A minute of partial outage counts as 0.3."),
    final: z.boolean().describe("The month is over."),
    met: z
      .boolean()
      .optional()
      .describe("Whether uptime reached the objective or, until the month ends, the budget holds. Absent with uptime."),
  })
  .meta({ id: "Objective" });
export type ObjectiveReport = z.infer<typeof ObjectiveReport>;

const toMinutes = (ms: number) => Math.round((ms / MINUTE) * 1e4) / 1e4;

/** The error budget of each component that has an objective, in the config's order. */
export function objectiveReports(
  components: readonly Pick<ComponentConfig, "id" | "name" | "objective">[],
  historyOf: (id: string) => readonly StatusSpan[],
  { month, start, end }: Month,
  now: number,
): ObjectiveReport[] {
  const elapsed = { start, end: Math.max(start, Math.min(end, now)) };
  const final = now >= end;
  return components.flatMap(({ id, name, objective }) => {
    if (objective === undefined) return [];
    const history = historyOf(id);
    const { maintenanceMs, lostMs } = timeTotals(history, elapsed);
    const figures = uptime(history, elapsed);
    const budgetMinutes = toMinutes((duration({ start, end }) - maintenanceMs) * (1 - objective));
    const spentMinutes = toMinutes(lostMs);
    // A finished month is judged by its uptime, so that time which nobody observed cannot help to meet the objective.
    const met =
      figures.uptime === undefined ? undefined : final ? figures.uptime >= objective : spentMinutes <= budgetMinutes;
    return [{ component: id, name, month, objective, ...figures, budgetMinutes, spentMinutes, final, met }];
  });
}

/** The share of the budget that is spent. It passes 1 when the budget is overspent. */
export const spentShare = ({ spentMinutes, budgetMinutes }: ObjectiveReport): number =>
  budgetMinutes > 0 ? spentMinutes / budgetMinutes : Math.sign(spentMinutes);

/** With every digit that an objective can have, because 99.999% and 99.99% are different promises. */
export const formatExactPercent = (fraction: number): string => `${Number((fraction * 100).toFixed(4))}%`;

export const formatMinutes = (minutes: number): string =>
  `${minutes.toLocaleString("en", { maximumFractionDigits: minutes < 1 ? 2 : 1 })} min`;
