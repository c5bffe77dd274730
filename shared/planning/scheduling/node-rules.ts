import { findCondition } from "../../kubernetes/conditions.ts";
import { matchesNodeAffinity, type Placement } from "../../kubernetes/placement.ts";
import { hasLabels } from "../../kubernetes/selectors.ts";
import { blockingTaints, formatTaint, type Taint } from "../../kubernetes/taints.ts";
import type { Node } from "../../resources/node.ts";

export interface NodeRejection {
  limitedBy: string;
  detail?: string;
}

type Labelled = Pick<Node, "name" | "labels">;

const NOT_READY: Taint = { key: "node.kubernetes.io/not-ready", effect: "NoSchedule" };
const CORDONED: Taint = { key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" };
export const UNREACHABLE: Taint = { key: "node.kubernetes.io/unreachable", effect: "NoSchedule" };

const STATE_OF_TAINT = new Map([
  [NOT_READY.key, "not_ready"],
  [UNREACHABLE.key, "not_ready"],
  [CORDONED.key, "cordoned"],
]);

/** The scheduler knows readiness only as a taint, which the node controller adds a moment after the condition. */
export function effectiveTaints({ conditions, cordoned, taints }: Node): Taint[] {
  const ready = findCondition(conditions, "Ready")?.status;
  const unready = ready === "True" ? [] : [ready === "Unknown" ? UNREACHABLE : NOT_READY];
  return [...unready, ...(cordoned ? [CORDONED] : []), ...taints];
}

/** Why a node cannot run the pod, whatever else runs there. */
export const nodeRefusal = (
  node: Labelled,
  taints: readonly Taint[],
  placement: Placement,
): NodeRejection | undefined => taintRefusal(taints, placement) ?? selectorRefusal(node, placement);

export function taintRefusal(taints: readonly Taint[], { tolerations }: Placement): NodeRejection | undefined {
  const [taint] = blockingTaints(taints, tolerations);
  if (!taint) return undefined;
  const state = STATE_OF_TAINT.get(taint.key);
  if (state) return { limitedBy: state };
  return { limitedBy: "taint", detail: formatTaint(taint) };
}

export function selectorRefusal(node: Labelled, placement: Placement): NodeRejection | undefined {
  if (!hasLabels(node.labels, placement.nodeSelector)) return { limitedBy: "node_selector" };
  return matchesNodeAffinity(node, placement) ? undefined : { limitedBy: "node_affinity" };
}

/** Pods with the same key are allowed on the same nodes. */
export const nodeRulesKey = ({ nodeSelector, nodeAffinity, tolerations }: Placement): string =>
  JSON.stringify([nodeSelector, nodeAffinity, tolerations]);
