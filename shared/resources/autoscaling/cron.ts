import * as z from "zod";
import { Metadata } from "../../kubernetes/object.ts";
import { sortBy } from "../../lib/collections.ts";
import { iso } from "../../lib/time.ts";
import { degraded, healthy } from "../health.ts";
import { defineKind } from "../kind.ts";
import { everRuns, nextRun } from "../schedule.ts";
import { count, optionalObject, optionalText, rows } from "../wire.ts";
import { ScaledWorkload, scaledWorkload, TargetRef } from "./target.ts";

const Rule = z.object({ schedule: z.string(), targetReplicas: z.number() });
type Rule = z.infer<typeof Rule>;

export const NextChange = z.object({ at: z.string(), targetReplicas: z.number() });

export const CronHpaDetail = z
  .object({
    workload: ScaledWorkload,
    rules: z.array(Rule.extend({ nextRun: optionalText })),
    nextChange: NextChange.optional().describe("A schedule with no CRON_TZ is taken to be in UTC."),
    lastScheduleTime: optionalText,
  })
  .meta({ id: "CronHpaDetail" });
export type CronHpaDetail = z.infer<typeof CronHpaDetail>;

export function nextScheduledChange(rules: Rule[], now: number): z.infer<typeof NextChange> | undefined {
  const runs = rules.flatMap(({ schedule, targetReplicas }) => {
    const at = iso(nextRun(schedule, now));
    return at ? [{ at, targetReplicas }] : [];
  });
  return sortBy(runs, ({ at }) => at)[0];
}

const cronAutoscaler = (group: string) =>
  defineKind({
    group,
    kind: "CronHPA",
    plural: "cronhpas",
    versions: ["v1"],
    namespaced: true,
    schema: z.object({
      metadata: Metadata,
      spec: optionalObject({
        scaleTargetRef: TargetRef,
        crons: rows({ schedule: optionalText, targetReplicas: count }),
      }),
      status: optionalObject({ lastScheduleTime: optionalText }),
    }),
    reduce({ spec = {}, status }) {
      const rules = (spec.crons ?? []).map(({ schedule = "", targetReplicas = 0 }) => ({ schedule, targetReplicas }));
      return {
        target: spec.scaleTargetRef,
        rules,
        broken: rules.find(({ schedule }) => !everRuns(schedule))?.schedule,
        lastScheduleTime: status?.lastScheduleTime,
      };
    },
    health: ({ broken }) => (broken === undefined ? healthy() : degraded(`The schedule "${broken}" never runs`)),
    detail: (record, inventory, now): CronHpaDetail => ({
      workload: scaledWorkload(record, inventory),
      rules: record.rules.map((rule) => ({ ...rule, nextRun: iso(nextRun(rule.schedule, now)) })),
      nextChange: nextScheduledChange(record.rules, now),
      lastScheduleTime: record.lastScheduleTime,
    }),
  });

/** Alauda serves CronHPA in the first API group, and TKEStack's own controller serves it in the second. */
export const CRON_AUTOSCALERS = ["tkestack.io", "extensions.tkestack.io"].map(cronAutoscaler);
