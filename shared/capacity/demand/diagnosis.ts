import { amountOf, formatAmount } from "../../kubernetes/amount-words.ts";
import { matchesNodeAffinity, type Placement } from "../../kubernetes/placement.ts";
import { hasLabels, labelOf } from "../../kubernetes/selectors.ts";
import { blockingTaints, formatTaint } from "../../kubernetes/taints.ts";
import { isDefined, unique } from "../../lib/collections.ts";
import { memoize } from "../../lib/memoize.ts";
import { nodePool } from "../../resources/karpenter/kinds.ts";
import { type Node, node } from "../../resources/node.ts";
import { observed } from "../../resources/observed.ts";
import type { Pod } from "../../resources/pod.ts";
import type { CapacityIndex } from "../capacity-index.ts";
import { ceilingsOf, mayGrow } from "../groups/ceilings.ts";
import type { DemandDiagnosis } from "../model/demand.ts";
import type { Demand } from "./grouping.ts";
import { causesOf } from "./scheduler-reasons.ts";

const MOST_NAMED = 5;

/** Kubernetes sets and lifts these by itself, as when a node is cordoned or not ready. */
const NODE_STATE_TAINT = /^node\.(cloudprovider\.)?kubernetes\.io\//;

/**
 * The scheduler's message reads alike for a full cluster and for a mistyped selector. This tells them apart, by checking
 * the pod against each node as if that node were empty. With Karpenter, the pools' evaluations answer instead.
 */
export function diagnose(index: CapacityIndex, { sample, state }: Demand): DemandDiagnosis | undefined {
  const missing = causesOf(sample).find(({ code }) => code === "ClaimNotFound");
  if (missing) return { code: "missing_claim", message: `A claim that they need is missing: ${missing.message}.` };

  const nodes = observed(index.inventory, node);
  if (state !== "awaiting_capacity" || observed(index.inventory, nodePool) || !nodes?.length) return undefined;

  const { placement } = sample;
  const impossible = (code: DemandDiagnosis["code"], why: string) => ({
    code,
    message: `${why} ${newKindOfNode(index)}`,
  });
  const matching = nodes.filter(
    (each) => hasLabels(each.labels, placement.nodeSelector) && matchesNodeAffinity(each, placement),
  );
  if (matching.length === 0) return impossible("no_matching_node", whyNoneMatches(placement, nodes));

  const tolerated = matching.filter((each) => untolerated(each, placement).length === 0);
  if (tolerated.length === 0) {
    const taints = unique(matching.flatMap((each) => untolerated(each, placement).map(formatTaint)));
    const why = `Every node that they could use has a taint that they do not tolerate: ${firstFew(taints)}.`;
    return impossible("untolerated_taint", why);
  }

  const requests = requestedAmounts(sample);
  const suitable = tolerated.filter((each) =>
    requests.every(([resource, amount]) => offered(each, resource) >= amount),
  );
  if (suitable.length === 0) return impossible("too_large", whyTooLarge(requests, tolerated));
  return {
    code: "no_room",
    message: `The nodes that suit them are full or unavailable. ${moreNodesLike(suitable, index)}`,
  };
}

const firstFew = (texts: string[]) =>
  texts.slice(0, MOST_NAMED).join(", ") + (texts.length > MOST_NAMED ? ` and ${texts.length - MOST_NAMED} more` : "");

const untolerated = ({ taints }: Node, { tolerations }: Placement) =>
  blockingTaints(taints, tolerations).filter(({ key }) => !NODE_STATE_TAINT.test(key));

const requestedAmounts = ({ requests }: Pod) =>
  Object.entries(requests).map(([resource, quantity]) => [resource, amountOf(quantity) ?? 0] as const);

const offered = ({ allocatable }: Node, resource: string) => amountOf(allocatable[resource]) ?? 0;

function whyNoneMatches({ nodeSelector = {}, nodeAffinity }: Placement, nodes: readonly Node[]): string {
  for (const [key, wanted] of Object.entries(nodeSelector)) {
    const values = unique(nodes.map(({ labels }) => labelOf(labels, key)).filter(isDefined)).sort();
    if (values.length === 0) return `No node has the label ${key}.`;
    if (!values.includes(wanted)) return `No node has the label ${key}=${wanted}. Its values are ${firstFew(values)}.`;
  }
  const selected = nodes.some(({ labels }) => hasLabels(labels, nodeSelector));
  return nodeAffinity && selected
    ? "No node meets their required node affinity."
    : "No node has all the labels of their node selector.";
}

function whyTooLarge(requests: ReturnType<typeof requestedAmounts>, nodes: readonly Node[]): string {
  for (const [resource, amount] of requests) {
    const largest = nodes.reduce((most, each) => Math.max(most, offered(each, resource)), 0);
    if (largest >= amount) continue;
    if (largest === 0) return `Each asks for ${resource}, which no node that they could use offers.`;
    const [wanted, most] = [amount, largest].map((each) => formatAmount(resource, each));
    return `Each asks for more ${resource} (${wanted}) than the largest node that they could use has (${most}).`;
  }
  return "No single node that they could use is large enough for all of their requests.";
}

const autoscaledGroups = memoize(({ inventory }: CapacityIndex) => ceilingsOf(inventory).filter(mayGrow));

/** What the nodes of a group that is scaled to zero would be like is not known. */
const newKindOfNode = (index: CapacityIndex) =>
  autoscaledGroups(index).some(({ nodes }) => nodes.length === 0)
    ? "Only an autoscaler group that has no nodes today could differ."
    : "More nodes like today's would not help.";

function moreNodesLike(suitable: readonly Node[], index: CapacityIndex): string {
  if (autoscaledGroups(index).length === 0)
    return "No autoscaler was found, so someone has to add a node or free some room.";
  const wanted = new Set(suitable);
  const groups = autoscaledGroups(index).filter(({ nodes }) => nodes.some((each) => wanted.has(each)));
  if (groups.length === 0) return "None of them is in a group that an autoscaler is known to grow.";
  const growing = groups.filter(({ spareNodes }) => spareNodes !== 0);
  const names = firstFew((growing.length > 0 ? growing : groups).map(({ name }) => name));
  return growing.length > 0
    ? `The autoscaler may add one to ${names}.`
    : `The autoscaler is at its maximum for ${names}.`;
}
