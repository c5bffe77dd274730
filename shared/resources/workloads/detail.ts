import * as z from "zod";
import { Condition } from "../../kubernetes/conditions.ts";
import { IntOrString } from "../../kubernetes/object.ts";
import { Autoscalers, autoscalersOf } from "../autoscaling/autoscalers.ts";
import type { Inventory } from "../inventory.ts";
import type { ResourceRecord } from "../kind.ts";
import { ContainerSummary } from "../pod-template.ts";
import { count, flag, optionalObject, optionalText } from "../wire.ts";

export const Strategy = z.object({
  type: optionalText,
  rollingUpdate: optionalObject({
    maxUnavailable: IntOrString.optional(),
    maxSurge: IntOrString.optional(),
    partition: count,
  }),
});
export type Strategy = z.infer<typeof Strategy>;

export const ReplicaCounts = z.object({
  desired: z.number(),
  current: z.number(),
  updated: z.number(),
  ready: z.number(),
  available: z.number(),
});

/** The detail of a Deployment, StatefulSet or DaemonSet. */
export const WorkloadDetail = z
  .object({
    replicas: ReplicaCounts,
    revision: optionalText,
    paused: flag,
    strategy: Strategy,
    containers: z.array(ContainerSummary),
    conditions: z.array(Condition).optional(),
    autoscalers: Autoscalers,
  })
  .meta({ id: "WorkloadDetail" });
export type WorkloadDetail = z.infer<typeof WorkloadDetail>;

type Workload = ResourceRecord & z.infer<typeof ReplicaCounts> & Omit<WorkloadDetail, "replicas" | "autoscalers">;

export function workloadDetail(kind: string, record: Workload, inventory: Inventory, now: number): WorkloadDetail {
  const ref = { group: "apps", kind, namespace: record.namespace, name: record.name };
  return WorkloadDetail.parse({ ...record, replicas: record, autoscalers: autoscalersOf(ref, inventory, now) });
}
