import { groupBy } from "../collections.ts";
import { type ResourceRef, refKey } from "../kubernetes/object.ts";
import type { Inventory } from "../resources/inventory.ts";
import { workloadOf } from "../resources/ownership.ts";
import type { Pod } from "../resources/pod.ts";

export interface Workload {
  key: string;
  owner: ResourceRef;
  pods: Pod[];
}

/** Groups by the direct controller first, so that a ReplicaSet is looked up once and not for each of its pods. */
export function byWorkload(pods: readonly Pod[], inventory: Inventory): Workload[] {
  const siblings = groupBy(pods, (member) => {
    const { owner, namespace } = member;
    return owner?.controller ? `${namespace}/${owner.group}/${owner.kind}/${owner.name}` : member;
  });
  const workloads = new Map<string, Workload>();
  for (const members of siblings.values()) {
    const owner = members[0] && workloadOf(members[0], inventory);
    if (!owner) continue;
    const key = refKey(owner);
    const known = workloads.get(key);
    if (known) for (const member of members) known.pods.push(member);
    else workloads.set(key, { key, owner, pods: members });
  }
  return [...workloads.values()];
}
