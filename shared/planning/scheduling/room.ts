import { parseAmounts } from "../../kubernetes/amounts.ts";
import type { HostPort } from "../../kubernetes/placement.ts";
import type { ResourceList } from "../../kubernetes/quantity.ts";
import { memoize } from "../../lib/memoize.ts";

/** Whole numbers, as the scheduler counts: thousandths of a core, and units of everything else. */
type Units = ReadonlyMap<string, number>;

/** What is left on a node. An overcommitted resource is negative. */
export interface Room {
  free: Map<string, number>;
  ports: readonly HostPort[];
}

export const nanosPerUnit = (resource: string): bigint => (resource === "cpu" ? 1_000_000n : 1_000_000_000n);

/** Rounded up. A request of zero is no request: it fits even an overcommitted node. */
export const unitsOf = memoize((list: ResourceList): Units => {
  const units = new Map<string, number>();
  for (const [resource, { nanos }] of parseAmounts(list)) {
    const unit = nanosPerUnit(resource);
    if (nanos > 0n) units.set(resource, Number((nanos + unit - 1n) / unit));
  }
  return units;
});

export const emptyRoom = (allocatable: ResourceList): Room => ({ free: new Map(unitsOf(allocatable)), ports: [] });

export function occupy(room: Room, needs: Units, ports: readonly HostPort[] | undefined): void {
  for (const [resource, amount] of needs) room.free.set(resource, (room.free.get(resource) ?? 0) - amount);
  if (ports) room.ports = [...room.ports, ...ports];
}

/** How many pods the resources allow, and which one runs out first. */
export function replicasIn(free: Units, needs: Units): { replicas: number; limitedBy: string } {
  let replicas = Number.POSITIVE_INFINITY;
  let limitedBy = "pods";
  for (const [resource, amount] of needs) {
    const allowed = Math.max(0, Math.floor((free.get(resource) ?? 0) / amount));
    if (allowed >= replicas) continue;
    replicas = allowed;
    limitedBy = resource;
  }
  return { replicas, limitedBy };
}

const clash = (a: HostPort, b: HostPort) =>
  a.port === b.port && a.protocol === b.protocol && (a.ip === b.ip || a.ip === "0.0.0.0" || b.ip === "0.0.0.0");

export const takenPort = ({ ports }: Room, wanted: readonly HostPort[] | undefined): HostPort | undefined =>
  wanted?.find((port) => ports.some((other) => clash(port, other)));
