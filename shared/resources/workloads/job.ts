import * as z from "zod";
import { Conditions, findCondition, isTrue } from "../../kubernetes/conditions.ts";
import { Metadata } from "../../kubernetes/object.ts";
import { degraded, healthy, progressing, suspended } from "../health.ts";
import { defineKind } from "../kind.ts";
import { ContainerSummary, containersOf, PodTemplate } from "../pod-template.ts";
import { explain } from "../verdicts.ts";
import { count, optionalObject, optionalText } from "../wire.ts";

const Limits = z.object({ completions: count, parallelism: count, backoffLimit: count });
const Progress = z.object({
  active: z.number().default(0),
  succeeded: z.number().default(0),
  failed: z.number().default(0),
  startTime: optionalText,
  completionTime: optionalText,
  conditions: Conditions,
});
const JobDetail = z.object({ ...Limits.shape, ...Progress.shape, containers: z.array(ContainerSummary) });

export const job = defineKind({
  group: "batch",
  kind: "Job",
  plural: "jobs",
  versions: ["v1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({ ...Limits.shape, template: PodTemplate.optional() }),
    status: Progress.prefault({}),
  }),
  reduce: ({ spec: { template, ...limits } = {}, status }) => ({
    ...limits,
    ...status,
    containers: containersOf(template),
  }),
  health({ conditions, active, succeeded, failed }) {
    if (isTrue(conditions, "Failed")) return degraded(explain(findCondition(conditions, "Failed")) ?? "It failed");
    if (isTrue(conditions, "Complete")) return healthy("It completed");
    if (isTrue(conditions, "Suspended")) return suspended("It is suspended");
    return progressing(`Pods: ${active} active, ${succeeded} succeeded, ${failed} failed`);
  },
  detail: (record) => JobDetail.parse(record),
});
