import { evaluatePools } from "../../capacity/demand/evaluation.ts";
import { type Ceiling, ceilingsOf } from "../../capacity/groups/ceilings.ts";
import { INSTANCE_TYPE_LABEL } from "../../capacity/labels.ts";
import { formatAmounts } from "../../kubernetes/amounts.ts";
import { placementOf } from "../../kubernetes/placement.ts";
import { labelOf } from "../../kubernetes/selectors.ts";
import { groupBy, sortBy, sumBy, unique } from "../../lib/collections.ts";
import { isCapacity, isReady } from "../../resources/node.ts";
import { copyOfHost } from "../growth.ts";
import type { Host } from "../scheduling/cluster.ts";
import { nodeRefusal } from "../scheduling/node-rules.ts";
import { type PodsToPlace, pack } from "../scheduling/packing.ts";
import { occupy, replicasIn, unitsOf } from "../scheduling/room.ts";
import type { Simulation } from "../scheduling/simulation.ts";
import type { DaemonPods } from "./demand.ts";
import type { NewNodes } from "./model.ts";

/** The most that Kubernetes supports in a cluster. */
const MAX_NEW_NODES = 5000;
const MAX_ROUNDS = 8;

/** A node group that more nodes could be added to. */
interface Pool {
  name: string;
  /** Its largest node in each zone that remains. */
  models: Host[];
  /** How many nodes its autoscaler may add. */
  spare: number;
}

/**
 * Adds copies of the cluster's nodes until every pod has a place: first within autoscalers' limits, and then beyond
 * them. Gives nothing if it finds no such nodes, and "gave_up" if it runs out of steps.
 */
export function newNodesFor(
  leftovers: PodsToPlace[],
  daemons: DaemonPods[],
  start: Simulation,
  budget: number,
): NewNodes[] | "gave_up" | undefined {
  const pools = poolsOf(start);
  const added = new Map<Pool, NewNodes>();
  let simulation = start;
  let left = leftovers;
  let total = 0;
  const copy = (model: Host, name: string) => {
    const host = copyOfHost(model, name);
    for (const { group } of daemons) {
      if (nodeRefusal(host.node, host.taints, group.placement)) continue;
      occupy(host.room, unitsOf(group.requests), group.placement.hostPorts);
    }
    return host;
  };

  for (const withinLimit of [true, false]) {
    for (const pool of pools) {
      const blanks = pool.models.map((model) => copy(model, "(new)"));
      for (let round = 0; round < MAX_ROUNDS && left.length > 0; round++) {
        const entry = added.get(pool) ?? { pool: pool.name, nodes: 0, withinLimit: 0, like: "" };
        const allowed = Math.min(MAX_NEW_NODES - total, withinLimit ? pool.spare - entry.nodes : Infinity);
        const { models, nodes } = estimate(left, pool.models, blanks);
        // Each zone is offered enough for all, because a spread may need them anywhere. Unused ones are taken back.
        const offered = Array.from({ length: Math.min(allowed, nodes * models.length) }).flatMap((_, index) => {
          const model = models[index % models.length];
          return model ? [copy(model, `(new ${total} ${index})`)] : [];
        });
        if (offered.length === 0) break;

        const grown = simulation.withHosts(offered);
        const stillLeft = pack(left, grown, budget);
        if (!stillLeft) return "gave_up";
        const used = offered.filter((host) => grown.roomOn(host) !== host.room);
        simulation = simulation.withHosts(used);
        simulation.steps = grown.steps;
        left = stillLeft;
        if (used.length === 0) break;
        total += used.length;
        entry.nodes += used.length;
        entry.withinLimit = Math.min(entry.nodes, pool.spare);
        entry.like ||= models[0]?.node.name ?? "";
        added.set(pool, entry);
      }
    }
  }
  return left.length === 0 ? [...added.values()] : undefined;
}

/** The models whose copies could run some of the pods, and about how many copies those pods would fill. */
function estimate(left: PodsToPlace[], all: Host[], blanks: Host[]): { models: Host[]; nodes: number } {
  const useful = new Set<number>();
  let shared = 0;
  let apart = 0;
  for (const { group, pods } of left) {
    const counts = blanks.map(({ node, taints, room }) =>
      nodeRefusal(node, taints, group.placement) ? 0 : replicasIn(room.free, unitsOf(group.requests)).replicas,
    );
    for (const [index, count] of counts.entries()) if (count > 0) useful.add(index);
    const most = Math.max(0, ...counts);
    if (most === 0) continue;
    shared += pods / most;
    const { podAntiAffinity, hostPorts, spread } = group.placement;
    if (podAntiAffinity ?? hostPorts ?? spread) apart = Math.max(apart, pods);
  }
  return { models: all.filter((_, index) => useful.has(index)), nodes: Math.max(apart, Math.ceil(shared)) };
}

/** The largest groups come first, so that ordinary pods are not sent to a small group of special machines. */
function poolsOf({ cluster: { inventory, hosts }, lost }: Simulation): Pool[] {
  const ceilings = ceilingsOf(inventory);
  const ceilingOf = new Map(ceilings.flatMap((ceiling) => ceiling.nodes.map(({ name }) => [name, ceiling] as const)));
  const notReady = evaluatePools(inventory)({ placement: placementOf({}), requests: {} })
    .filter(({ evidence }) => evidence.some(({ predicate }) => predicate.endsWith("Ready")))
    .map(({ pool }) => pool.name);
  const groups = groupBy(
    hosts.filter(({ node }) => isCapacity(node)),
    ({ node }) => ceilingOf.get(node.name) ?? labelOf(node.labels, INSTANCE_TYPE_LABEL) ?? "ungrouped",
  );
  return sortBy(groups, ([, members]) => -members.length).map(([group, members]) => {
    const byZone = groupBy(
      members.filter((host) => !lost.has(host) && isReady(host.node)),
      ({ zone }) => zone,
    );
    const models = [...byZone.values()].flatMap((inZone) => sortBy(inZone, (host) => -sizeOf(host, "cpu")).slice(0, 1));
    if (typeof group === "string") return { name: group, models, spare: 0 };
    const spare = group.pool && notReady.includes(group.pool.name) ? 0 : spareNodesOf(group, members, models);
    return { name: group.name, models, spare };
  });
}

const sizeOf = ({ node }: Host, resource: string) => unitsOf(node.allocatable).get(resource) ?? 0;

/** Errs on the low side, because `fits_with_growth` rests on it. */
function spareNodesOf({ growth, spareNodes = Infinity, headroom, pool }: Ceiling, members: Host[], models: Host[]) {
  if (growth !== "limited") return growth === "unlimited" ? Infinity : 0;
  // A cloud divides a group's maximum size among its zones, so a lost zone takes its share away.
  if (!pool) return Math.floor((spareNodes * models.length) / unique(members.map(({ zone }) => zone)).length);

  const left = unitsOf(formatAmounts(headroom ?? new Map()));
  const byLimits = [...(headroom?.keys() ?? [])].map((resource) => {
    // A limit counts a node's capacity, which exceeds its allocatable by what the kubelet reserves.
    const allocatable = sumBy(members, (host) => sizeOf(host, resource));
    const markup = Math.max(1, (unitsOf(pool.provisioned ?? {}).get(resource) ?? 0) / (allocatable || 1));
    const each = markup * Math.max(0, ...models.map((host) => sizeOf(host, resource)));
    return each === 0 ? Infinity : Math.floor((left.get(resource) ?? 0) / each + 1e-9);
  });
  return Math.min(spareNodes, ...byLimits);
}
