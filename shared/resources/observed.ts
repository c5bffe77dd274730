import type { Inventory } from "./inventory.ts";
import type { Kind, ResourceRecord } from "./kind.ts";

/** Undefined unless the latest refresh read the kind, so that "not seen" cannot be taken for "none". */
export const observed = <R extends ResourceRecord>(inventory: Inventory, kind: Kind<R>): readonly R[] | undefined =>
  isObserved(inventory, kind) ? inventory.list(kind) : undefined;

export const isObserved = (inventory: Inventory, kind: Kind): boolean => inventory.coverage(kind).state === "available";

/** The cluster may have objects of this kind, and the latest refresh could not read them. */
export const isUnread = (inventory: Inventory, kind: Kind): boolean =>
  !["available", "absent"].includes(inventory.coverage(kind).state);
