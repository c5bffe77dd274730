import { groupBy } from "../lib/collections.ts";
import { cached, memoize } from "../lib/memoize.ts";
import { deviceKey, type ResourceSlice, resourceClaim, resourceSlice } from "../resources/devices.ts";
import type { Inventory } from "../resources/inventory.ts";
import type { Node } from "../resources/node.ts";
import { observed } from "../resources/observed.ts";

/** A driver's devices are counted under this name, beside the resources that nodes report themselves. */
const deviceResource = (driver: string): string => `${driver}/devices`;

/** Each pool's newest generation. A pool is incomplete while its driver is still publishing that generation. */
export function currentPools(inventory: Inventory): { slices: ResourceSlice[]; isComplete: boolean }[] {
  const pools = groupBy(observed(inventory, resourceSlice) ?? [], ({ driver, pool }) => `${driver}/${pool}`);
  return [...pools.values()].map((all) => {
    const newest = Math.max(...all.map(({ poolGeneration }) => poolGeneration));
    const slices = all.filter(({ poolGeneration }) => poolGeneration === newest);
    return { slices, isComplete: slices.length === slices[0]?.poolSlices };
  });
}

/** The keys of the devices that claims hold. Undefined if claims could not be read, so that none looks free. */
export function allocatedDevices(inventory: Inventory): Set<string> | undefined {
  const claims = observed(inventory, resourceClaim);
  return claims && new Set(claims.flatMap(({ allocation }) => allocation?.devices ?? []));
}

export interface DeviceCount {
  total: number;
  allocated: number;
}

/** By node and then by resource. Devices that belong to no one node are under `undefined`. */
const countByNode = memoize((inventory: Inventory) => {
  const pools = currentPools(inventory);
  const allocated = pools.length > 0 ? allocatedDevices(inventory) : undefined;
  const byNode = new Map<string | undefined, Map<string, DeviceCount>>();
  for (const { driver, pool, nodeName, devices } of pools.flatMap((each) => (each.isComplete ? each.slices : []))) {
    for (const device of devices) {
      const counts = cached(byNode, device.nodeName ?? nodeName, () => new Map<string, DeviceCount>());
      const isHeld = allocated?.has(deviceKey(driver, pool, device.name));
      add(counts, deviceResource(driver), { total: 1, allocated: isHeld ? 1 : 0 });
    }
  }
  const isWhole = pools.every(({ isComplete }) => isComplete) && !inventory.coverage(resourceSlice).skipped;
  return { byNode, isWhole, hasClaims: allocated !== undefined };
});

function add(counts: Map<string, DeviceCount>, resource: string, more: DeviceCount): void {
  const { total = 0, allocated = 0 } = counts.get(resource) ?? {};
  counts.set(resource, { total: total + more.total, allocated: allocated + more.allocated });
}

/** The devices on these nodes, and with `networked` also those of no one node. `allocated` needs `hasClaims`. */
export function devicesOn(inventory: Inventory, nodes: readonly Node[], networked = false) {
  const { byNode, ...certainty } = countByNode(inventory);
  const counts = new Map<string, DeviceCount>();
  const names = byNode.size === 0 ? [] : [...nodes.map(({ name }) => name), ...(networked ? [undefined] : [])];
  for (const name of names) for (const [resource, count] of byNode.get(name) ?? []) add(counts, resource, count);
  return { counts, ...certainty };
}
