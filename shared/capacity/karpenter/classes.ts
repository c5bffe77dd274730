import { type Condition, Conditions } from "../../kubernetes/conditions.ts";
import type { Inventory } from "../../resources/inventory.ts";
import type { NodePool } from "../../resources/karpenter/kinds.ts";
import { NODE_CLASSES } from "../../resources/karpenter/node-class.ts";
import type { Kind, ResourceRecord } from "../../resources/kind.ts";

export interface ClassLookup {
  /** `unread`: its kind is denied, failed to list, or is not one that Fleetlamp collects. */
  state: "found" | "missing" | "not_installed" | "unread";
  kind?: Kind;
  record?: ResourceRecord & { conditions: Condition[] };
}

export function findClass(inventory: Inventory, { nodeClass }: NodePool): ClassLookup {
  if (!nodeClass) return { state: "unread" };
  const kind = classKind(inventory, nodeClass);
  if (!kind) {
    const unserved = nodeClass.group !== "" && inventory.servedGroups?.includes(nodeClass.group) === false;
    return { state: unserved ? "not_installed" : "unread" };
  }
  const { state, skipped } = inventory.coverage(kind);
  if (state !== "available") return { state: state === "absent" ? "not_installed" : "unread", kind };

  const record = inventory.get(kind, nodeClass.name);
  if (!record) return { state: skipped ? "unread" : "missing", kind };
  // The kind may come from the config, in which case its record's type is not known here.
  const conditions = "conditions" in record ? Conditions.safeParse(record.conditions).data : undefined;
  return { state: "found", kind, record: { ...record, conditions: conditions ?? [] } };
}

/** The pool's reference, with what it leaves out filled in. */
export const classReference = ({ nodeClass }: NodePool, { kind }: ClassLookup): NodePool["nodeClass"] =>
  nodeClass && kind ? { ...nodeClass, group: kind.group, kind: kind.kind } : nodeClass;

/** A v1beta1 reference may leave the group or the kind to the one provider that is installed. */
function classKind(inventory: Inventory, { group, kind }: { group: string; kind: string }): Kind | undefined {
  if (group && kind) return inventory.kinds.find((known) => known.group === group && known.kind === kind);
  return installedClassKinds(inventory).find(
    (known) => known.group === (group || known.group) && known.kind === (kind || known.kind),
  );
}

export const installedClassKinds = (inventory: Inventory): Kind[] =>
  NODE_CLASSES.filter((kind) => mayBeServed(inventory, kind));

export function mayBeServed(inventory: Inventory, kind: Kind): boolean {
  const { state, version } = inventory.coverage(kind);
  return state === "available" || state === "denied" || (state !== "absent" && version !== undefined);
}
