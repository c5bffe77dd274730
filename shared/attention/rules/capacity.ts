import { childTotal, nodeGroupsOf } from "../../capacity/groups/node-groups.ts";
import { limitPressureOf } from "../../capacity/karpenter/facts.ts";
import { zoneOf } from "../../capacity/labels.ts";
import { formatQuantityOf } from "../../kubernetes/amount-words.ts";
import { findCondition } from "../../kubernetes/conditions.ts";
import { sortBy } from "../../lib/collections.ts";
import { plural } from "../../lib/text.ts";
import { parseTime } from "../../lib/time.ts";
import { resilience } from "../../planning/resilience/resilience.ts";
import { autoscalerStatus } from "../../resources/autoscaler-status.ts";
import { nodePool } from "../../resources/karpenter/kinds.ts";
import { refOf } from "../../resources/kind.ts";
import { isReady, node } from "../../resources/node.ts";
import { pod } from "../../resources/pod.ts";
import { DEFAULT_THRESHOLDS, stateOfShare } from "../../status/availability.ts";
import { isInTransition, nodeShare, stoppedNodes } from "../../status/nodes.ts";
import type { AttentionRule } from "./rule.ts";

const unreadyNodes: AttentionRule = {
  name: "nodes",
  code: "node_not_ready",
  needs: [node],
  noun: "node",
  *find({ inventory, lostNodes, now, recheckAt }) {
    const nodes = inventory.list(node);
    const unready = nodes.filter((each) => !isReady(each));
    if (unready.length === 0) return;
    // Whether a node is still joining, or is a spare, also depends on the time and on its pods.
    recheckAt(now);
    const { spare } = stoppedNodes(nodes, inventory, lostNodes);
    const isWidespread = stateOfShare(nodeShare(nodes, spare, now), DEFAULT_THRESHOLDS) !== "up";
    for (const each of unready.filter((one) => !spare.has(one) && !isInTransition(one, now))) {
      const { message, reason, lastTransitionTime } = findCondition(each.conditions, "Ready") ?? {};
      yield {
        subject: each.name,
        severity: isWidespread ? "critical" : "warning",
        message: [`Node ${each.name} is not ready`, message || reason].filter(Boolean).join(": "),
        ref: refOf(node, each),
        since: parseTime(lastTransitionTime),
      };
    }
  },
};

const karpenterPools: AttentionRule = {
  name: "pools",
  code: "pool_near_limit",
  needs: [nodePool],
  noun: "pool",
  *find({ inventory, settings }) {
    // A pool with `replicas` has a fixed size, so being at its limit is how it was meant to be.
    for (const pool of inventory.list(nodePool).filter(({ configuration }) => configuration.replicas === undefined)) {
      const [worst] = sortBy(limitPressureOf(pool), ({ percent = 0 }) => -percent);
      const { resource = "", provisioned = "", limit = "", percent = 0 } = worst ?? {};
      if (percent / 100 < settings.poolUsed) continue;
      const amounts = `${formatQuantityOf(resource, provisioned)} of ${formatQuantityOf(resource, limit)}`;
      yield {
        subject: pool.name,
        severity: percent >= 100 ? "critical" : "warning",
        message: `Pool ${pool.name} is at ${Math.floor(percent)}% of its ${resource} limit: ${amounts}`,
        ref: refOf(nodePool, pool),
      };
    }
  },
};

const autoscalerGroups: AttentionRule = {
  name: "groups",
  code: "pool_near_limit",
  needs: [autoscalerStatus, node],
  noun: "node group",
  *find({ inventory, settings }) {
    if (inventory.list(autoscalerStatus).length === 0) return;
    const { groups, orphans } = nodeGroupsOf(inventory);
    const sizes = [
      ...groups.map((group) => ({
        id: group.id,
        name: group.name,
        minSize: childTotal(group, "minSize"),
        maxSize: childTotal(group, "maxSize"),
        totalNodes: group.nodes.length,
      })),
      ...orphans,
    ];
    for (const { id, name, minSize, maxSize, totalNodes = 0 } of sizes) {
      if (!maxSize || minSize === maxSize || totalNodes / maxSize < settings.poolUsed) continue;
      yield {
        subject: `group/${id}`,
        severity: totalNodes >= maxSize ? "critical" : "warning",
        message: `Node group ${name} has ${totalNodes} of at most ${plural(maxSize, "node")}`,
      };
    }
  },
};

/** Up to this many pods, the simulation costs too little to ration. */
const PODS_CHECKED_ALWAYS = 1000;
/** The simulation's cost follows the number of pods, so this keeps its share of the time the same at every size. */
const INTERVAL_PER_POD = 10;

const zoneLoss: AttentionRule = {
  name: "zones",
  code: "zone_loss_fails",
  needs: [node, pod],
  noun: "zone",
  interval: (inventory) => Math.max(0, (inventory.coverage(pod).count ?? 0) - PODS_CHECKED_ALWAYS) * INTERVAL_PER_POD,
  *find({ inventory }) {
    // A cluster in one zone was built that way, and would be listed for ever.
    if (new Set(inventory.list(node).flatMap(({ labels }) => zoneOf(labels) ?? [])).size < 2) return;
    const { zones, zoneCount, autoscaled } = resilience(inventory);
    const failing = zones.filter(({ verdict }) => verdict === "fails");
    if (!failing[0]) return;
    const which = failing.length === zoneCount ? "any one zone" : failing.map(({ name }) => name).join(" or ");
    const until = autoscaled ? " until an autoscaler adds some" : "";
    const example = failing.length > 1 ? `For ${failing[0].name}: ` : "";
    yield {
      subject: "zones",
      severity: "warning",
      message: `Losing ${which} would leave pods without a node${until}. ${example}${failing[0].summary}`,
      count: failing.length,
    };
  },
};

export const CAPACITY_RULES: readonly AttentionRule[] = [unreadyNodes, karpenterPools, autoscalerGroups, zoneLoss];
