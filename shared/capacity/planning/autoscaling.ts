import type { Inventory } from "../../resources/inventory.ts";
import { type Ceiling, type Ceilings, ceilingsOf } from "../groups/ceilings.ts";

/** What the cluster autoscaler's status adds to the ceilings. That status is polled, and not stored with the rest. */
export interface AutoscalerLimits {
  groups: Pick<Ceiling, "id" | "growth" | "spareNodes">[];
  unsized: Ceilings["unsized"];
}

export const isAutoscaled = ({ groups, unsized }: Ceilings): boolean =>
  unsized.length > 0 || groups.some(({ growth }) => growth !== "fixed");

/** Leaves out whatever changes on every refresh, so that it is seldom written. */
export const autoscalerLimitsOf = ({ groups, unsized }: Ceilings): AutoscalerLimits => ({
  groups: groups.flatMap(({ id, growth, spareNodes, pool }) => (pool ? [] : [{ id, growth, spareNodes }])),
  unsized: unsized.map(({ id, name, maxSize }) => ({ id, name, maxSize })),
});

/** The ceilings of a stored inventory, with the limits that the last refresh saw. */
export function ceilingsWith(limits: AutoscalerLimits | undefined, inventory: Inventory): Ceilings {
  const ceilings = ceilingsOf(inventory);
  const byId = new Map(limits?.groups.map((group) => [group.id, group]));
  return {
    ...ceilings,
    groups: ceilings.groups.map((group) => ({ ...group, ...byId.get(group.id) })),
    unsized: limits?.unsized ?? ceilings.unsized,
  };
}
