import { calendarMonth, monthOf } from "../lib/days.ts";
import type { Announcement } from "../notifications/notice.ts";
import { objectiveReports, spentShare } from "../status/objectives.ts";
import { componentHistories } from "./history.ts";
import type { Evaluation, JournalMemory, JournalState } from "./state.ts";

/**
 * Tells operators when half of a month's error budget is spent, and when all of it is. If a correction gives the
 * budget back, they are told again when it is next spent.
 */
export function announceBudgets(state: JournalState, evaluation: Evaluation) {
  const { components, timeZone } = state.config;
  const month = monthOf(evaluation.now, timeZone);
  const reports = objectiveReports(
    components,
    componentHistories(state, evaluation),
    calendarMonth(month, timeZone),
    evaluation.now,
  );
  const messages: Announcement[] = [];
  const memory: NonNullable<JournalMemory["budgets"]> = [];
  for (const report of reports) {
    const { component } = report;
    const share = [1, 0.5].find((threshold) => spentShare(report) >= threshold);
    if (share === undefined) continue;
    memory.push({ component, month, share });
    const told = state.memory.budgets?.find((each) => each.component === component && each.month === month);
    if (share > (told?.share ?? 0))
      messages.push({ operators: { type: share === 1 ? "objective.spent" : "objective.half_spent", ...report } });
  }
  return { messages, memory };
}
