import { evaluatePools } from "../capacity/demand/evaluation.ts";
import { type Ceiling, ceilingsOf, mayGrow } from "../capacity/groups/ceilings.ts";
import { HOSTNAME_LABEL } from "../capacity/labels.ts";
import type { PoolEvaluation } from "../capacity/model/demand.ts";
import { formatAmounts } from "../kubernetes/amounts.ts";
import { isDefined, sortBy, sumBy } from "../lib/collections.ts";
import type { Node } from "../resources/node.ts";
import { isDaemon } from "../resources/pod.ts";
import type { GroupGrowth, Growth } from "./model.ts";
import type { Host, PodProfile } from "./scheduling/cluster.ts";
import { nodeRefusal } from "./scheduling/node-rules.ts";
import { emptyRoom, occupy, replicasIn, takenPort, unitsOf } from "./scheduling/room.ts";
import type { Simulation } from "./scheduling/simulation.ts";
import { topologyRulesOf } from "./scheduling/topology.ts";

type Outcome = Omit<GroupGrowth, "id" | "name">;

/** How many replicas fit on one new node. */
interface NewNodeFit {
  replicas: number;
  limitedBy: string;
}

/** Taints that describe a node's passing state. A new node of the same group would not have them. */
const TEMPORARY_TAINT =
  /^node\.(cloudprovider\.)?kubernetes\.io\/|ClusterAutoscaler$|^karpenter\.sh\/(disrupt|unregistered)/;

const MISMATCHES = new Map([
  ["permanentTaint", "taint"],
  ["selectorRequirement", "node_selector"],
  ["requiredNodeAffinity", "node_affinity"],
]);

/** At most how many replicas would fit on the nodes that autoscalers may still add. */
export function growthOf(profile: PodProfile, simulation: Simulation): Growth | undefined {
  const growing = ceilingsOf(simulation.cluster.inventory).filter(mayGrow);
  if (growing.length === 0) return undefined;
  const evaluations = evaluatePools(simulation.cluster.inventory)(profile);
  const fitOnNewNode = newNodeFitter(profile, simulation);

  const groups = growing.map((group): GroupGrowth => {
    const evaluation = evaluations.find(({ pool }) => pool.name === group.pool?.name);
    const best = fitOnNewNode(group.nodes);
    const outcome = evaluation ? inPool(group, evaluation, profile, best) : inGroup(group, best);
    // Which devices a new node would bring is not known until its driver publishes them.
    const isUnknown = profile.placement.usesDevices && outcome.replicas !== 0;
    return { id: group.id, name: group.name, ...(isUnknown ? UNKNOWN : outcome) };
  });
  const counts = groups.map(({ replicas }) => replicas);
  return { replicas: counts.every(isDefined) ? sumBy(counts, Number) : undefined, groups };
}

const UNKNOWN: Outcome = { state: "unknown" };
const AT_MAX_SIZE: Outcome = { state: "limited", replicas: 0, limitedBy: "max_size" };

/** A node group adds copies of the nodes that it has. */
function inGroup({ spareNodes }: Ceiling, best: NewNodeFit | undefined): Outcome {
  if (best?.replicas === 0) return { state: "excluded", replicas: 0, limitedBy: best.limitedBy };
  if (spareNodes === 0) return AT_MAX_SIZE;
  return best && spareNodes ? { ...AT_MAX_SIZE, replicas: spareNodes * best.replicas } : UNKNOWN;
}

/** A pool may launch machines of any size, so only its limits bound it. */
function inPool(
  group: Ceiling,
  { evidence }: PoolEvaluation,
  { requests }: PodProfile,
  best: NewNodeFit | undefined,
): Outcome {
  const { pool, nodes, growth, spareNodes, headroom = new Map() } = group;
  const mismatch = evidence.find(({ predicate }) => predicate !== "configuredLimit");
  if (mismatch) return { state: "excluded", replicas: 0, limitedBy: MISMATCHES.get(mismatch.predicate) ?? "not_ready" };

  const needs = [...unitsOf(requests)];
  const lists = [pool?.limits ?? {}, ...nodes.map(({ allocatable }) => allocatable)];
  const isOffered = (resource: string) => !resource.includes("/") || lists.some((list) => unitsOf(list).has(resource));
  if (growth === "unknown" || !needs.every(([resource]) => isOffered(resource))) return UNKNOWN;
  if (growth === "unlimited") return { state: "unlimited" };

  const byLimits = replicasIn(unitsOf(formatAmounts(headroom)), new Map(needs.filter(([name]) => headroom.has(name))));
  const byNodes = spareNodes === 0 ? 0 : (spareNodes ?? Infinity) * (best?.replicas || Infinity);
  // Every machine brings cores and memory, whether or not the pod asks for them.
  const spent = ["cpu", "memory"].find((resource) => headroom.get(resource)?.nanos === 0n);
  const bound = spent ? { replicas: 0, limitedBy: spent } : byLimits;
  const { replicas, limitedBy } = byNodes < bound.replicas ? { replicas: byNodes, limitedBy: "nodes" } : bound;
  return replicas === Infinity ? UNKNOWN : { state: "limited", replicas, limitedBy: `limits.${limitedBy}` };
}

function newNodeFitter(
  profile: PodProfile,
  simulation: Simulation,
): (nodes: readonly Node[]) => NewNodeFit | undefined {
  const hosts = new Map(simulation.cluster.hosts.map((host) => [host.node.name, host]));
  const alone = topologyRulesOf(profile, simulation).antiAffinities.some(
    ({ self, key }) => self && key === HOSTNAME_LABEL,
  );
  return (nodes) => {
    const fits = nodes.flatMap(({ name }) => hosts.get(name) ?? []).map((host) => fitOnCopyOf(host, profile, alone));
    return sortBy(fits, ({ replicas }) => -replicas)[0];
  };
}

/** A new node is taken to be a copy of this one that runs only its DaemonSet and static pods. */
export function copyOfHost({ node, zone, pods }: Host, name: string): Host {
  const labels = { ...node.labels, [HOSTNAME_LABEL]: name };
  const taints = node.taints.filter(({ key }) => !TEMPORARY_TAINT.test(key));
  const room = emptyRoom(node.allocatable);
  const daemons = pods.filter(({ sample }) => isDaemon(sample) || sample.isStatic);
  for (const pod of daemons) occupy(room, unitsOf(pod.requests), pod.placement.hostPorts);
  return { node: { ...node, name, labels, taints }, zone, taints, room, pods: daemons };
}

function fitOnCopyOf(host: Host, { placement, requests }: PodProfile, alone: boolean): NewNodeFit {
  const { node, taints, room } = copyOfHost(host, "");
  const refusal = nodeRefusal(node, taints, placement);
  if (refusal) return { replicas: 0, limitedBy: refusal.limitedBy };
  if (takenPort(room, placement.hostPorts)) return { replicas: 0, limitedBy: "host_port" };
  const { replicas, limitedBy } = replicasIn(room.free, unitsOf(requests));
  return { replicas: alone || placement.hostPorts ? Math.min(1, replicas) : replicas, limitedBy };
}
