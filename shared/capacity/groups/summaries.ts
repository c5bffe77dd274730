import { sortBy } from "../../lib/collections.ts";
import { plural } from "../../lib/text.ts";
import { readiness } from "../../resources/karpenter/kinds.ts";
import { isReady } from "../../resources/node.ts";
import { type CapacityIndex, loadsOn } from "../capacity-index.ts";
import { allocatableOf, requestsOf } from "../ledger.ts";
import type { SourceCoverage } from "../model/envelope.ts";
import type { AutoscalerGroup, GroupSummary, ManagerSummary } from "../model/overview.ts";
import { bounded } from "../wire.ts";
import type { AutoscalerReport } from "./autoscaler-report.ts";
import { childTotal, KARPENTER, managerOf, type NodeGroup, type NodeGroups } from "./node-groups.ts";

const MOST_CHILDREN = 32;

export function summariseGroup(index: CapacityIndex, group: NodeGroup, autoscaler: SourceCoverage): GroupSummary {
  const { id, name, platform, nodes } = group;
  const manager = managerOf(group);
  const allocatable = allocatableOf(index, nodes);
  const names = nodes.map((member) => member.name);
  const [children, childrenMeta] = bounded(group.children, MOST_CHILDREN);
  return {
    id,
    name,
    platform: platform.name,
    manager,
    managerValidated: manager !== undefined && platform.validated === true,
    nodeCount: nodes.length,
    readyNodeCount: nodes.filter(isReady).length,
    allocatable,
    scheduledRequests: allocatable && requestsOf(index, loadsOn(index, names)),
    scaling: platform === KARPENTER ? [poolScaling(group)] : groupScaling(group, autoscaler),
    children,
    childrenMeta,
  };
}

function poolScaling({ pool }: NodeGroup) {
  if (!pool) return { code: "pool_not_observed", summary: "Its NodePool was not seen" };
  const limits = Object.entries(pool.limits).map(([resource, limit]) => `${limit} ${resource}`);
  return { code: "limits", summary: limits.length > 0 ? `Up to ${limits.join(", ")}` : "No limits" };
}

const SIZES = ["minSize", "maxSize", "target"] as const;
const NO_BOUNDS = { code: "bounds_not_published", summary: "The autoscaler publishes no bounds for it" };

function groupScaling(group: NodeGroup, { status }: SourceCoverage): GroupSummary["scaling"] {
  if (status === "unavailable") return [{ code: "no_manager_detected", summary: "No autoscaler was found" }];
  if (status !== "available") {
    return [{ code: "manager_detection_unavailable", summary: "The autoscaler's status could not be read" }];
  }
  const [least, most, target] = SIZES.map((size) => childTotal(group, size));
  if (least === undefined || most === undefined) return [NO_BOUNDS];
  const bounds = { code: "bounds", summary: `${least} to ${plural(most, "node")}` };
  return target === undefined ? [bounds] : [bounds, { code: "target", summary: `Wants ${plural(target, "node")}` }];
}

export function managersOf({ groups, report }: NodeGroups): ManagerSummary[] {
  const pooled = groups.filter(({ platform }) => platform === KARPENTER);
  const scaled = groups.filter(({ children }) => children.length > 0);
  const managers = [...(pooled.length > 0 ? [karpenter(pooled)] : []), ...(report ? [autoscaler(scaled, report)] : [])];
  return sortBy(managers, ({ manager }) => manager);
}

function karpenter(groups: NodeGroup[]): ManagerSummary {
  const summary = { manager: "karpenter", groupCount: groups.length } as const;
  const pools = groups.flatMap(({ pool }) => pool ?? []);
  const unready = pools.filter((pool) => readiness(pool) === false);
  if (unready.length > 0)
    return { ...summary, status: "degraded", detail: `${plural(unready.length, "pool")} not ready` };
  if (pools.length > 0 && pools.every(readiness)) return { ...summary, status: "healthy" };
  return { ...summary, status: "unknown", detail: "Not every pool's readiness is known" };
}

/** An old report is not treated as a fault: the autoscaler may leave an unchanged status alone for hours. */
function autoscaler(groups: NodeGroup[], report: AutoscalerReport): ManagerSummary {
  const managers = groups.map(managerOf);
  const hosted = (["gke_autoscaler", "aks_autoscaler"] as const).find((manager) => managers.includes(manager));
  const summary = { manager: hosted ?? "cluster_autoscaler", groupCount: groups.length } as const;
  const [trouble] = [
    ...report.groups.flatMap(troubleOf),
    ...(report.health === "Unhealthy" ? ["It reports the cluster unhealthy"] : []),
    ...(report.scaleUp === "Backoff" ? ["It is backing off from scaling up"] : []),
  ];
  if (trouble) return { ...summary, status: "degraded", detail: trouble };
  return report.running
    ? { ...summary, status: "healthy" }
    : { ...summary, status: "unknown", detail: "It is not running yet" };
}

function troubleOf({ id, backoff, health }: AutoscalerGroup): string[] {
  if (backoff) return [`${id} is backing off: ${backoff.errorMessage || backoff.errorCode || "no reason given"}`];
  return health === "Unhealthy" ? [`${id} is unhealthy`] : [];
}
