import { formatExactPercent, formatMinutes, type ObjectiveReport } from "../../status/objectives.ts";
import type { Description } from "./description.ts";

export const describeHalfSpent = (report: ObjectiveReport): Description => ({
  headline: `${report.name} has spent half of its error budget`,
  body: `Downtime this month is ${formatMinutes(report.spentMinutes)}, of ${formatMinutes(report.budgetMinutes)} allowed.`,
  facts: [
    ["Objective", formatExactPercent(report.objective)],
    ["Uptime", report.uptime === undefined ? "" : formatExactPercent(report.uptime)],
    ["Month", report.month],
  ],
  tone: "minor",
  path: `/ops/objectives?month=${report.month}`,
  components: [report.component],
});

export const describeSpent = (report: ObjectiveReport): Description => ({
  ...describeHalfSpent(report),
  headline: `${report.name} has spent all of its error budget`,
  tone: "major",
});
