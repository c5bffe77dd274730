import * as z from "zod";
import { Metadata, type ResourceRef } from "../kubernetes/object.ts";
import { healthy, progressing } from "./health.ts";
import type { Inventory } from "./inventory.ts";
import { defineKind, kindKey } from "./kind.ts";
import type { Pod } from "./pod.ts";
import { count } from "./wire.ts";

export const replicaSet = defineKind({
  group: "apps",
  kind: "ReplicaSet",
  plural: "replicasets",
  versions: ["v1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: z.object({ replicas: count }).optional(),
    status: z.object({ availableReplicas: count }).optional(),
  }),
  reduce: ({ metadata, spec, status }) => ({
    desired: spec?.replicas ?? 1,
    available: status?.availableReplicas ?? 0,
    revision: metadata.annotations?.["deployment.kubernetes.io/revision"],
  }),
  health: ({ desired, available }) =>
    available < desired ? progressing(`${available} of ${desired} replicas are available`) : healthy(),
  detail: ({ desired, available }) => ({ replicas: { desired, available } }),
  replicas: ({ desired, available }) => ({ desired, available }),
});

const INTERMEDIATE_OWNERS = ["apps/ReplicaSet", "batch/Job"];

/** The workload behind a pod, through its ReplicaSet or Job. A pod with no controller is its own. */
export function workloadOf({ owner, namespace, name }: Pod, inventory: Inventory): ResourceRef {
  if (!owner?.controller) return { group: "", kind: "Pod", namespace, name };
  const key = kindKey(owner);
  const between = INTERMEDIATE_OWNERS.includes(key) ? inventory.kinds.find((kind) => kindKey(kind) === key) : undefined;
  const above = between && inventory.get(between, owner.name, namespace)?.owner;
  const top = above?.controller ? above : owner;
  return { group: top.group, kind: top.kind, namespace, name: top.name };
}
