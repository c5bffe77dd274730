import type { Condition } from "../kubernetes/conditions.ts";
import type { ResourceRef } from "../kubernetes/object.ts";
import type { Inventory } from "../resources/inventory.ts";
import { type Kind, type ResourceRecord, refOf } from "../resources/kind.ts";
import type { Bound, CapacityCondition, ResourceIdentity, SubjectRef } from "./model/common.ts";

export const subjectRefOf = ({ group, kind, namespace, name }: ResourceRef): SubjectRef => ({
  group: group || undefined,
  kind,
  namespace,
  name,
});

export function identityOf(inventory: Inventory, kind: Kind, record: ResourceRecord): ResourceIdentity {
  const version = inventory.coverage(kind).version ?? kind.versions[0];
  return {
    ref: subjectRefOf(refOf(kind, record)),
    apiVersion: version && kind.group ? `${kind.group}/${version}` : version,
    uid: record.uid,
  };
}

export const conditionsOf = (conditions: readonly Condition[]): CapacityCondition[] =>
  conditions.map(({ status, ...condition }) => ({
    ...condition,
    status: status === "True" || status === "False" ? status : "Unknown",
  }));

/** The first `most` items, and a note of how many there were. */
export function bounded<T>(items: readonly T[], most: number): [T[], Bound] {
  const kept = items.slice(0, most);
  return [kept, { total: items.length, returned: kept.length, truncated: kept.length < items.length }];
}
