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
const MAX_ROUNDS = 50;

/** A node group that more nodes could be added to. */
interface Pool {
  name: string;
  /** Its largest node in each zone that remains. */
  models: Host[];
  /** How many nodes its autoscaler may add. */
  spare: number;
}

/** Where a new node comes from: its pool, and the node that it is a copy of. */
interface Source {
  pool: Pool;
  model: Host;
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
  const sources = poolsOf(start).flatMap((pool) => pool.models.map((model) => ({ pool, model })));
  const added: Source[] = [];
  const countIn = (list: Source[], pool: Pool) => sumBy(list, (source) => Number(source.pool === pool));
  let simulation = start;
  let left = leftovers;

  for (const withinLimit of [true, false]) {
    const useless = new Set<Source>();
    const allowance = (pool: Pool) => (withinLimit ? pool.spare - countIn(added, pool) : Infinity);
    for (let round = 0; left.length > 0; round++) {
      if (round === MAX_ROUNDS) return "gave_up";
      const open = sources.filter((source) => !useless.has(source) && allowance(source.pool) > 0);
      const offers = offersFor(left, open, daemons, { allowance, inAll: MAX_NEW_NODES - added.length });
      if (offers.length === 0) break;
      const hosts = new Map(offers.map((one, index) => [newHost(one, `(new ${added.length} ${index})`, daemons), one]));

      const grown = simulation.withHosts([...hosts.keys()]);
      const stillLeft = packAgain(left, [...hosts.keys()], grown, budget);
      if (!stillLeft) return "gave_up";
      // The nodes that got no pod are taken back.
      const used = [...hosts].filter(([host]) => grown.roomOn(host) !== host.room);
      if (used.length === 0) for (const source of offers) useless.add(source);
      added.push(...used.map(([, source]) => source));
      simulation = simulation.withHosts(used.map(([host]) => host));
      simulation.steps = grown.steps;
      left = stillLeft;
    }
  }
  if (left.length > 0) return undefined;
  return Array.from(
    groupBy(added, ({ pool }) => pool),
    ([{ name, spare }, nodes]) => ({
      pool: name,
      nodes: nodes.length,
      withinLimit: Math.min(nodes.length, spare),
      like: nodes[0]?.model.node.name ?? "",
    }),
  );
}

function newHost({ model }: Source, name: string, daemons: DaemonPods[]): Host {
  const host = copyOfHost(model, name);
  for (const { group } of daemons) {
    if (nodeRefusal(host.node, host.taints, group.placement)) continue;
    occupy(host.room, unitsOf(group.requests), group.placement.hostPorts);
  }
  return host;
}

/**
 * The source of each node to try next. A spread needs room in every zone at once, so each zone offers nodes of the first
 * pool that could run some of the pods.
 */
function offersFor(
  left: PodsToPlace[],
  open: Source[],
  daemons: DaemonPods[],
  { allowance, inAll }: { allowance: (pool: Pool) => number; inAll: number },
): Source[] {
  const chosen = [...groupBy(open, ({ model }) => model.zone).values()].flatMap((inZone) => {
    for (const source of inZone) {
      const nodes = nodesFilledBy(left, newHost(source, "(new)", daemons));
      if (nodes > 0) return [{ source, nodes }];
    }
    return [];
  });
  const offers: Source[] = [];
  for (const [pool, parts] of groupBy(chosen, ({ source }) => source.pool)) {
    let mayAdd = allowance(pool);
    for (const [index, { source, nodes }] of parts.entries()) {
      const count = Math.min(nodes, Math.ceil(mayAdd / (parts.length - index)), Math.ceil(inAll / chosen.length));
      offers.push(...Array.from({ length: count }, () => source));
      mayAdd -= count;
    }
  }
  return offers.slice(0, inAll);
}

/** Only the new nodes are tried, except for pods with a spread: filling one domain may open the older nodes to them. */
function packAgain(left: PodsToPlace[], offered: Host[], grown: Simulation, budget: number) {
  const bySpread = groupBy(left, ({ group }) => group.placement.spread !== undefined);
  const spread = pack(bySpread.get(true) ?? [], grown, budget);
  const others = spread && pack(bySpread.get(false) ?? [], grown, budget, { hosts: offered });
  return others?.concat(spread ?? []);
}

/** About how many nodes like this empty one the pods would fill, leaving out those that it cannot run. */
function nodesFilledBy(left: PodsToPlace[], { node, taints, room }: Host): number {
  let shared = 0;
  let apart = 0;
  for (const { group, pods } of left) {
    const { replicas } = replicasIn(room.free, unitsOf(group.requests));
    if (replicas === 0 || nodeRefusal(node, taints, group.placement)) continue;
    shared += pods / replicas;
    const { podAntiAffinity, hostPorts, spread } = group.placement;
    if (podAntiAffinity ?? hostPorts ?? spread) apart = Math.max(apart, pods);
  }
  return Math.max(apart, Math.ceil(shared));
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
