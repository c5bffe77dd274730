import * as z from "zod";
import { groupOf, ResourceRef } from "../../kubernetes/object.ts";
import { Health } from "../health.ts";
import type { Inventory } from "../inventory.ts";
import { healthOf } from "../kind.ts";
import { isObserved } from "../observed.ts";
import { ContainerSummary } from "../pod-template.ts";
import { optionalObject, optionalText } from "../wire.ts";

export const TargetRef = optionalObject({ apiVersion: optionalText, kind: optionalText, name: optionalText });
type TargetRef = z.infer<typeof TargetRef>;

export interface Autoscaler {
  namespace?: string;
  target: TargetRef;
}

export const ScaledWorkload = z.object({
  ref: ResourceRef,
  health: Health.optional().describe("Missing if it does not exist. Absent if its kind is not read."),
  replicas: z.object({ desired: z.number(), available: z.number() }).optional(),
});

// A reference may omit its version, or still name the group that Deployments had before Kubernetes 1.16.
const means = (target: TargetRef, { group, kind }: { group: string; kind: string }) =>
  target?.kind === kind &&
  (!target.apiVersion || groupOf(target.apiVersion.replace(/^extensions\//, "apps/")) === group);

export const scales = ({ namespace, target }: Autoscaler, workload: ResourceRef): boolean =>
  namespace === workload.namespace && target?.name === workload.name && means(target, workload);

function find({ namespace, target }: Autoscaler, inventory: Inventory) {
  const kind = inventory.kinds.find((candidate) => means(target, candidate));
  return { kind, record: kind && inventory.get(kind, target?.name ?? "", namespace) };
}

export function scaledWorkload(autoscaler: Autoscaler, inventory: Inventory): z.infer<typeof ScaledWorkload> {
  const { namespace, target: { apiVersion, kind: kindName = "", name = "" } = {} } = autoscaler;
  const { kind, record } = find(autoscaler, inventory);
  const ref = { group: kind?.group ?? groupOf(apiVersion), kind: kindName, namespace, name };
  if (!kind) return { ref };
  if (!record) return { ref, health: isObserved(inventory, kind) ? "Missing" : undefined };
  const replicas = kind.replicas?.(record);
  return {
    ref,
    health: healthOf(kind, record).health,
    replicas: replicas && { desired: replicas.desired, available: replicas.available },
  };
}

const Templated = z.object({ containers: z.array(ContainerSummary), workloadRef: TargetRef });

/** The containers of the target's pod template, which a Rollout may borrow from a Deployment. */
export function scaledContainers(autoscaler: Autoscaler, inventory: Inventory): ContainerSummary[] {
  const templateOf = (target: TargetRef) => Templated.safeParse(find({ ...autoscaler, target }, inventory).record).data;
  const own = templateOf(autoscaler.target);
  return (own?.workloadRef ? templateOf(own.workloadRef) : own)?.containers ?? [];
}
