import { sumBy, unique } from "../lib/collections.ts";
import { plural } from "../lib/text.ts";
import { iso, MINUTE } from "../lib/time.ts";
import { autoscalerStatus } from "../resources/autoscaler-status.ts";
import { clusterEvent } from "../resources/cluster-event.ts";
import { type Inventory, type KindCoverage, OUTSIDE_NAMESPACES } from "../resources/inventory.ts";
import { nodeClaim, nodePool } from "../resources/karpenter/kinds.ts";
import { type Kind, kindKey } from "../resources/kind.ts";
import { node } from "../resources/node.ts";
import { nodeMetrics } from "../resources/node-metrics.ts";
import { isUnread, observed } from "../resources/observed.ts";
import { pod } from "../resources/pod.ts";
import type { AutoscalerReport } from "./groups/autoscaler-report.ts";
import { findClass } from "./karpenter/classes.ts";
import type { Coverage, SourceCoverage } from "./model/envelope.ts";

const IMPACT: Record<keyof Coverage, string[]> = {
  nodePools: ["summary", "pools"],
  nodeClaims: ["claimCount", "inFlightCapacity", "claims"],
  nodeClasses: ["nodeClass", "poolReadiness"],
  nodes: ["nodes", "allocatable", "composition", "actualUsage"],
  pods: ["scheduledRequests", "aggregateDemand", "workloads", "summary.actions", "demand.summary"],
  workloads: ["workloads"],
  karpenterObjectEvents: ["activity.evidence"],
  nodeMetrics: ["actualUsage"],
  timeline: ["activity"],
  autoscalerStatus: ["groups.scaling", "groups.children", "summary.managers"],
};

type SourceState = Omit<SourceCoverage, "scope" | "impactFields"> & Partial<SourceCoverage>;

export const describeSource = (source: keyof Coverage, read: SourceState): SourceCoverage => ({
  scope: "cluster",
  ...read,
  impactFields: IMPACT[source],
});

const NOT_OBSERVED: SourceState = { status: "unavailable", reasonCode: "not_observed" };

/** metrics-server samples every minute or faster. */
const SAMPLE_LIFE = 5 * MINUTE;

/** The sources that every route reads. Events, the log and the autoscaler are added by the routes that use them. */
export function coverageOf(inventory: Inventory, now: number): Coverage {
  const pods = listing(inventory, pod, "pods");
  return {
    nodePools: describeSource("nodePools", listing(inventory, nodePool, "nodepools")),
    nodeClaims: describeSource("nodeClaims", listing(inventory, nodeClaim, "nodeclaims")),
    nodeClasses: describeSource("nodeClasses", classes(inventory)),
    nodes: describeSource("nodes", listing(inventory, node, "nodes")),
    pods: describeSource("pods", pods),
    workloads: describeSource("workloads", owners(inventory, pods)),
    karpenterObjectEvents: describeSource("karpenterObjectEvents", NOT_OBSERVED),
    nodeMetrics: describeSource("nodeMetrics", metrics(inventory, now)),
    timeline: describeSource("timeline", NOT_OBSERVED),
    autoscalerStatus: describeSource("autoscalerStatus", NOT_OBSERVED),
  };
}

const UNREAD = {
  denied: { status: "denied", code: "list_denied" },
  absent: { status: "unavailable", code: "not_discovered" },
  error: { status: "error", code: "list_failed" },
  syncing: { status: "syncing", code: "syncing" },
} as const;

function listing(inventory: Inventory, kind: Kind, prefix: string, codes: Codes = {}): SourceState {
  const { state, asOf, count, skipped, error } = inventory.coverage(kind);
  if (state !== "available") {
    const reason =
      state === "denied" && error !== OUTSIDE_NAMESPACES ? `Fleetlamp's role may not read ${kind.plural}` : error;
    return { status: UNREAD[state].status, reasonCode: `${prefix}_${codes[state] ?? UNREAD[state].code}`, reason };
  }
  const read = { observedAt: iso(asOf), itemCount: count ?? inventory.list(kind).length };
  if (!skipped) return { status: "available", ...read };
  const reason = `${plural(skipped, "malformed object")} left out`;
  return { status: "partial", reasonCode: `${prefix}_partial`, reason, ...read };
}
type Codes = Partial<Record<KindCoverage["state"], string>>;

function owners(inventory: Inventory, pods: SourceState): SourceState {
  const hidden = inventory.kinds
    .filter((kind) => ["apps/ReplicaSet", "batch/Job"].includes(kindKey(kind)))
    .filter((kind) => isUnread(inventory, kind));
  if (pods.itemCount === undefined || hidden.length === 0) return pods;
  const reason = `Pods cannot be traced through ${hidden.map((kind) => kind.plural).join(" or ")}`;
  return { ...pods, status: "partial", reasonCode: "workload_owner_visibility_partial", reason };
}

function classes(inventory: Inventory): SourceState {
  const pools = observed(inventory, nodePool);
  if (!pools) return NOT_OBSERVED;
  const kinds = unique(pools.filter((pool) => pool.nodeClass).map((pool) => findClass(inventory, pool).kind));
  const sources = kinds.map((kind) =>
    kind ? listing(inventory, kind, "nodeclasses") : { ...UNKNOWN_CLASS_KIND, reason: ADD_CLASS_KIND },
  );
  const itemCount = sumBy(sources, (read) => read.itemCount ?? 0);
  const fault = sources.find(({ status }) => status !== "available");
  if (!fault) return { status: "available", observedAt: sources[0]?.observedAt, itemCount };
  if (sources.some((read) => read.itemCount !== undefined)) {
    return { status: "partial", reasonCode: "nodeclasses_partial", reason: fault.reason, itemCount };
  }
  return fault.status === "unavailable" ? { ...fault, ...UNKNOWN_CLASS_KIND } : fault;
}

const UNKNOWN_CLASS_KIND: SourceState = { status: "unavailable", reasonCode: "nodeclass_kinds_not_discovered" };
const ADD_CLASS_KIND =
  "A pool names an unknown class kind. If it is installed, add it under `resources` in the config.";

function metrics(inventory: Inventory, now: number): SourceState {
  const read = listing(inventory, nodeMetrics, "node_metrics", {
    absent: "unavailable",
    error: "unavailable",
    syncing: "awaiting_sample",
  });
  const samples = observed(inventory, nodeMetrics);
  if (samples?.length === 0) return { status: "syncing", reasonCode: "node_metrics_awaiting_sample" };
  const stale = samples?.some(({ sampledAt = now }) => now - sampledAt > SAMPLE_LIFE);
  return stale ? { ...read, status: "partial", reasonCode: "node_metrics_stale" } : read;
}

export const eventCoverage = (inventory: Inventory): SourceCoverage =>
  describeSource("karpenterObjectEvents", listing(inventory, clusterEvent, "events"));

export function autoscalerCoverage(inventory: Inventory, report: AutoscalerReport | undefined): SourceCoverage {
  const codes = { denied: "configmap_denied", absent: "not_published", error: "read_failed" };
  const describe = (read: SourceState) => describeSource("autoscalerStatus", { ...read, namespaces: ["kube-system"] });

  if (report) return describe({ status: "available", observedAt: iso(report.at), itemCount: report.groups.length });
  const published = observed(inventory, autoscalerStatus);
  if (!published) return describe(listing(inventory, autoscalerStatus, "autoscaler_status", codes));
  return published.length === 0
    ? describe({ status: "unavailable", reasonCode: "autoscaler_status_not_published" })
    : describe({ status: "error", reasonCode: "autoscaler_status_parse_failed" });
}
