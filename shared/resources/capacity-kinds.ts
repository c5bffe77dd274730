import { autoscalerStatus } from "./autoscaler-status.ts";
import { clusterEvent } from "./cluster-event.ts";
import { DEVICE_KINDS } from "./devices.ts";
import { nodeClaim, nodePool } from "./karpenter/kinds.ts";
import { NODE_CLASSES } from "./karpenter/node-class.ts";
import type { Kind } from "./kind.ts";
import { node } from "./node.ts";
import { nodeMetrics } from "./node-metrics.ts";

/** What the capacity answers read, besides pods and their owners. */
export const CAPACITY_KINDS: readonly Kind[] = [
  node,
  nodeMetrics,
  nodePool,
  nodeClaim,
  ...NODE_CLASSES,
  autoscalerStatus,
  clusterEvent,
  ...DEVICE_KINDS,
];
