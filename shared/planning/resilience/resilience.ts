import { ceilingsOf, mayGrow } from "../../capacity/groups/ceilings.ts";
import { groupBy, sortBy, sumBy } from "../../lib/collections.ts";
import type { Inventory } from "../../resources/inventory.ts";
import type { Resilience } from "../model.ts";
import { clusterOf, type Host } from "../scheduling/cluster.ts";
import { sizeRanker } from "../scheduling/packing.ts";
import { PodIndex } from "../scheduling/pod-index.ts";
import { concentrationOf } from "./concentration.ts";
import { lossOf, wouldMove } from "./loss.ts";

const MAX_ZONES = 20;
/** For all the losses together. A step is about the work of trying one pod on one node. */
const STEPS = 20_000_000;

export function resilience(inventory: Inventory, steps = STEPS): Resilience {
  const cluster = clusterOf(inventory);
  const podIndex = new PodIndex(cluster);
  const zones = [...groupBy(cluster.hosts, ({ zone }) => zone)].flatMap(([name, hosts]) =>
    name === undefined ? [] : [{ name, hosts, pods: sumBy(hosts, ({ pods }) => pods.filter(wouldMove).length) }],
  );
  const examined = sortBy(zones, ({ pods }) => -pods).slice(0, MAX_ZONES);
  const lose = (name: string, hosts: Host[]) => lossOf(name, hosts, cluster, podIndex, steps / (examined.length + 1));
  const busiest = busiestOf(cluster.hosts);
  return {
    busiestNode: busiest && lose(busiest.node.name, [busiest]),
    zones: sortBy(examined, ({ name }) => name).map(({ name, hosts }) => lose(name, hosts)),
    zoneCount: zones.length,
    nodesWithoutZone: cluster.hosts.filter(({ zone }) => zone === undefined).length,
    ...concentrationOf(cluster),
    autoscaled: ceilingsOf(inventory).some(mayGrow),
  };
}

/** The node whose loss displaces the most requests, and then the most pods. */
function busiestOf(hosts: Host[]): Host | undefined {
  const weight = sizeRanker(hosts);
  const loads = hosts.map((host) => {
    const pods = host.pods.filter(wouldMove);
    return { host, load: sumBy(pods, weight), pods: pods.length };
  });
  return sortBy(
    loads,
    ({ load }) => -load,
    ({ pods }) => -pods,
  )[0]?.host;
}
