import { refKey } from "../../kubernetes/object.ts";
import type { ResourceList } from "../../kubernetes/quantity.ts";
import { groupBy, isDefined, sortBy, sumBy, unique } from "../../lib/collections.ts";
import type { Inventory } from "../../resources/inventory.ts";
import { addMappedDevices } from "../devices/limits.ts";
import { clusterOf, lookUpEach, type SchedulingCluster } from "../scheduling/cluster.ts";
import { pack, type UnplacedPods } from "../scheduling/packing.ts";
import { PodIndex } from "../scheduling/pod-index.ts";
import { replicasIn, takenPort, unitsOf } from "../scheduling/room.ts";
import { Simulation } from "../scheduling/simulation.ts";
import { topologyFilter, topologyRulesOf } from "../scheduling/topology.ts";
import { listUnmodelled, unmodelledInCluster } from "../scheduling/unmodelled.ts";
import { type ClusterQuestion, type DaemonPods, ScenarioDemand } from "./demand.ts";
import { type ClusterScenario, MAX_LISTED_WORKLOADS, type ScenarioVerdict } from "./model.ts";
import { newNodesFor } from "./new-nodes.ts";
import { exceedsAllGrowth, someWorkloadCannotFit, usableShortfallOf } from "./proof.ts";
import { clusterSummary } from "./words.ts";
import { ownerRefOf } from "./workloads.ts";

/** For each of the searches. A step is about the work of trying one pod on one node. */
const STEPS = 10_000_000;

export interface ClusterOutcome {
  answer: Omit<ClusterScenario, "cluster">;
  /** These let the fleet refuse a step that matches nothing anywhere, and suggest what was meant. */
  matchedSteps: number[];
  zones: string[];
}

/** Applies a scenario's steps together to one cluster. */
export function clusterScenario(question: ClusterQuestion, inventory: Inventory, budget = STEPS): ClusterOutcome {
  const today = clusterOf(inventory, question);
  const demand = new ScenarioDemand(question, today);
  const { moves, daemons, capped, lost } = demand;
  // Pods that do not exist yet must be in the index too, so that their rules apply to each other.
  const planned = [...demand.owners.keys()].filter(({ hosts }) => hosts.length === 0);
  const cluster: SchedulingCluster = { ...today, groups: today.groups.concat(planned) };
  const podIndex = new PodIndex(cluster);
  const start = () => new Simulation(cluster, podIndex, lost);

  const requests: ResourceList = {};
  for (const { group } of [...moves, ...daemons]) Object.assign(requests, group.requests);
  const usesMappedDevices = addMappedDevices({ requests }, cluster);

  const untouched = start();
  const shortfall = usableShortfallOf([...moves, ...daemons], untouched);
  const daemonsLeft = placeDaemons(daemons, untouched);
  const { simulation, leftovers, orderMatters } = search(demand, start, budget);
  // A DaemonSet's pod is bound to its node, so no new node helps it.
  const mayHelp = leftovers?.length && !leftovers.some((left) => daemons.some(({ group }) => group === left.group));
  const grown = mayHelp ? newNodesFor(leftovers, daemons, simulation, simulation.steps + budget) : undefined;
  const newNodes = grown === "gave_up" ? undefined : grown;

  const added = sumBy([...moves, ...daemons], ({ pods }) => pods);
  const unmodelled = listUnmodelled(
    demand.unmodelled,
    { dynamic_resources: usesMappedDevices },
    added > 0 ? unmodelledInCluster(untouched) : {},
  );
  const isCertain = capped.length === 0 && unmodelled.length === 0;

  function decide(): ScenarioVerdict {
    if (leftovers?.length === 0) return isCertain ? "fits" : "at_risk";
    if (newNodes?.every(({ nodes, withinLimit }) => nodes === withinLimit)) {
      return isCertain ? "fits_with_growth" : "at_risk";
    }
    // The devices that a new node would bring are not known, so their lack proves nothing.
    if (usesMappedDevices) return leftovers ? "at_risk" : "unknown";
    if (daemonsLeft.length > 0 || exceedsAllGrowth(shortfall, untouched)) return "fails";
    if (!leftovers) return "unknown";
    if (!orderMatters && someWorkloadCannotFit(leftovers, moves, untouched)) return "fails";
    return grown === "gave_up" ? "unknown" : "at_risk";
  }

  const unplaced = byWorkload(leftovers ?? [], demand, inventory);
  const answer = {
    verdict: decide(),
    added,
    displaced: demand.displaced,
    placed: leftovers && added - sumBy(leftovers, ({ pods }) => pods),
    unplaced: unplaced.slice(0, MAX_LISTED_WORKLOADS),
    unplacedWorkloads: leftovers && unplaced.length,
    capped: sortBy(capped, ({ wanted, max }) => max - wanted).slice(0, MAX_LISTED_WORKLOADS),
    cappedWorkloads: capped.length,
    shortfall: Object.keys(shortfall).length > 0 ? shortfall : undefined,
    newNodes,
    unmodelled,
  };
  return {
    answer: { ...answer, summary: clusterSummary(answer, { orderMatters, gaveUp: grown === "gave_up" }) },
    matchedSteps: [...demand.matchedSteps],
    zones: unique(today.hosts.map(({ zone }) => zone)).filter(isDefined),
  };
}

/**
 * A packing that exists is not always one that the scheduler finds, since it takes pods as they come and spreads them
 * out. So when the best order places every pod, a bad order is tried too, and its outcome is the answer.
 */
function search({ moves, daemons }: ScenarioDemand, start: () => Simulation, budget: number) {
  const tight = start();
  const daemonsLeft = placeDaemons(daemons, tight);
  const leftovers = pack(moves, tight, budget)?.concat(daemonsLeft);
  if (leftovers?.length !== 0 || moves.length + daemons.length < 2) return { simulation: tight, leftovers };

  const loose = start();
  const missed = pack(moves, loose, budget, { manner: "loose" })?.concat(placeDaemons(daemons, loose));
  return { simulation: loose, leftovers: missed, orderMatters: Boolean(missed?.length) };
}

function placeDaemons(daemons: DaemonPods[], simulation: Simulation): UnplacedPods[] {
  return daemons.flatMap(({ group, hosts }) => {
    const refusalOf = topologyFilter(topologyRulesOf(group, simulation));
    const obstacles = hosts.flatMap((host) => {
      const room = simulation.roomOn(host);
      const { replicas, limitedBy } = replicasIn(room.free, unitsOf(group.requests));
      if (replicas === 0) return [limitedBy];
      const rule = takenPort(room, group.placement.hostPorts) ? "host_port" : refusalOf(host)?.limitedBy;
      if (!rule) simulation.place(group, host);
      return rule ?? [];
    });
    return obstacles[0] ? [{ group, pods: obstacles.length, limitedBy: obstacles[0] }] : [];
  });
}

function byWorkload(
  leftovers: UnplacedPods[],
  { owners }: ScenarioDemand,
  inventory: Inventory,
): ClusterScenario["unplaced"] {
  const existing = leftovers.filter(({ group }) => !owners.has(group));
  const ownerOf = lookUpEach(existing, (sample) => ownerRefOf(sample, inventory));
  const entries = leftovers.map(({ group, pods, limitedBy }) => ({
    ...(owners.get(group) ?? { ref: ownerOf(group) }),
    replicas: pods,
    limitedBy,
  }));
  const merged = [...groupBy(entries, ({ ref, planned }) => `${refKey(ref)} ${planned}`).values()].flatMap((parts) =>
    parts.slice(0, 1).map((first) => ({ ...first, replicas: sumBy(parts, ({ replicas }) => replicas) })),
  );
  return sortBy(merged, ({ replicas }) => -replicas);
}
