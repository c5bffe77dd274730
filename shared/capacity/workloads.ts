import { type ResourceRef, refKey } from "../kubernetes/object.ts";
import { groupBy } from "../lib/collections.ts";
import { cached } from "../lib/memoize.ts";
import type { Inventory } from "../resources/inventory.ts";
import { workloadOf } from "../resources/ownership.ts";
import type { Pod } from "../resources/pod.ts";

interface Owner {
  key: string;
  owner: ResourceRef;
}

export interface Workload extends Owner {
  pods: Pod[];
}

/** Groups pods by workload. Replicas share their owner reference, so each is traced once however often it is asked. */
export function workloadGrouper(inventory: Inventory): (pods: readonly Pod[]) => Workload[] {
  const byKey = new Map<string, Owner>();
  const byReference = new Map<object, Owner>();

  function ownerOf(member: Pod): Owner {
    const reference = member.owner?.controller ? member.owner : member;
    const known = byReference.get(reference);
    if (known && known.owner.namespace === member.namespace) return known;

    const owner = workloadOf(member, inventory);
    const key = refKey(owner);
    const found = cached(byKey, key, () => ({ key, owner }));
    byReference.set(reference, found);
    return found;
  }

  return (all) => Array.from(groupBy(all, ownerOf), ([{ key, owner }, pods]) => ({ key, owner, pods }));
}
