import { allocatedDevices, currentPools } from "../../capacity/devices.ts";
import { matchesNodeAffinity } from "../../kubernetes/placement.ts";
import type { NodeSelectorTerm } from "../../kubernetes/pod-spec.ts";
import { groupBy } from "../../lib/collections.ts";
import { cached } from "../../lib/memoize.ts";
import { type DeviceTraits, deviceKey } from "../../resources/devices.ts";
import type { Inventory } from "../../resources/inventory.ts";
import type { Node } from "../../resources/node.ts";
import type { Candidate, DeviceChoice } from "./count.ts";
import { attributeOf, compileSelector, type DeviceSelector } from "./selectors.ts";

/** An alternative with its class's selectors before its own, which is the order that the scheduler tries them in. */
export interface SelectedChoice extends DeviceChoice {
  selectors: readonly string[];
}

export const isWithinReach = (node: Node, terms: NodeSelectorTerm[] | undefined): boolean =>
  matchesNodeAffinity(node, { nodeAffinity: terms });

/** The cluster's devices that suit any of `choices`. `attribute` is the one that a pod's devices must share. */
export function supplyFor(choices: readonly SelectedChoice[], inventory: Inventory, attribute?: string) {
  const allocated = allocatedDevices(inventory);
  const compiled = new Map<string, DeviceSelector>();
  const all: (Candidate & { nodeName?: string; nodeTerms?: NodeSelectorTerm[] })[] = [];
  let isUncertain = false;

  for (const { slices, isComplete } of currentPools(inventory)) {
    for (const { driver, pool, nodeName, nodeTerms, devices, traits: json } of slices) {
      const allTraits: DeviceTraits[] = JSON.parse(json);
      for (const [index, device] of devices.entries()) {
        const traits = allTraits[index] ?? {};
        const meets = (expression: string) => {
          const verdict = cached(compiled, expression, compileSelector)(driver, traits);
          isUncertain ||= verdict === undefined;
          return verdict !== false;
        };
        const suits = choices.filter(({ selectors }) => selectors.every(meets));
        if (suits.length === 0) continue;
        // Whether the scheduler uses an incomplete pool depends on its version.
        isUncertain ||= !isComplete || device.unmodelled === true;
        all.push({
          suits,
          isFree: !allocated?.has(deviceKey(driver, pool, device.name)),
          shareable: device.shareable,
          shared: attribute && attributeOf(driver, traits, attribute),
          nodeName: device.nodeName ?? nodeName,
          nodeTerms,
        });
      }
    }
  }

  const byNode = groupBy(all, ({ nodeName }) => nodeName);
  const networked = byNode.get(undefined) ?? [];
  return {
    all,
    isUncertain,
    /** Some devices belong to no one node, so the nodes that reach them compete for them. */
    isNetworked: networked.length > 0,
    on: (node: Node): Candidate[] => [
      ...(byNode.get(node.name) ?? []),
      ...networked.filter(({ nodeTerms }) => isWithinReach(node, nodeTerms)),
    ],
  };
}
