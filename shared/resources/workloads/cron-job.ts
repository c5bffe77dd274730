import * as z from "zod";
import { Metadata } from "../../kubernetes/object.ts";
import { iso, parseTime } from "../../lib/time.ts";
import { degraded, healthy } from "../health.ts";
import { defineKind } from "../kind.ts";
import { containersOf, PodTemplate } from "../pod-template.ts";
import { nextRun } from "../schedule.ts";
import { NOT_REPORTED } from "../verdicts.ts";
import { flag, optionalObject, optionalText, rows } from "../wire.ts";

export const cronJob = defineKind({
  group: "batch",
  kind: "CronJob",
  plural: "cronjobs",
  versions: ["v1", "v1beta1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({
      schedule: optionalText,
      timeZone: optionalText,
      suspend: flag,
      jobTemplate: optionalObject({ spec: optionalObject({ template: PodTemplate.optional() }) }),
    }),
    status: optionalObject({
      active: rows({ name: optionalText }),
      lastScheduleTime: optionalText,
      lastSuccessfulTime: optionalText,
    }),
  }),
  reduce: ({ spec = {}, status }) => ({
    schedule: spec.schedule ?? "",
    timeZone: spec.timeZone,
    suspended: spec.suspend === true,
    hasStatus: status !== undefined,
    active: (status?.active ?? []).flatMap(({ name }) => name ?? []),
    scheduledAt: parseTime(status?.lastScheduleTime),
    succeededAt: parseTime(status?.lastSuccessfulTime),
    containers: containersOf(spec.jobTemplate?.spec?.template),
  }),
  health({ suspended, hasStatus, active, scheduledAt, succeededAt }) {
    // Healthy, as in Argo CD, where a suspended schedule must not hold up its whole application.
    if (suspended) return healthy("The schedule is suspended");
    if (!hasStatus) return NOT_REPORTED;
    if (active.length > 0) return healthy("A job is running");
    if (scheduledAt === undefined) return healthy("It has not run yet");
    if (succeededAt === undefined) return healthy("No run has succeeded yet");
    return succeededAt < scheduledAt ? degraded("The latest run did not succeed") : healthy();
  },
  detail: ({ schedule, timeZone, suspended, active, scheduledAt, succeededAt, containers }, _inventory, now) => ({
    schedule,
    timeZone,
    suspended,
    active,
    lastScheduleTime: iso(scheduledAt),
    lastSuccessfulTime: iso(succeededAt),
    nextRun: suspended ? undefined : iso(nextRun(schedule, now, timeZone)),
    containers,
  }),
});
