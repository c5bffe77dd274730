import * as z from "zod";
import { canonicalResources } from "../kubernetes/amounts.ts";
import { Metadata, WireResourceList } from "../kubernetes/object.ts";
import { parseTime } from "../lib/time.ts";
import { healthy } from "./health.ts";
import { defineKind, type RecordOf } from "./kind.ts";
import { MOST_NODES } from "./node.ts";

/** What a node uses, as metrics-server last sampled it. */
export const nodeMetrics = defineKind({
  group: "metrics.k8s.io",
  kind: "NodeMetrics",
  plural: "nodes",
  versions: ["v1beta1", "v1"],
  namespaced: false,
  polled: true,
  most: MOST_NODES,
  internal: true,
  // Only the name is kept: a sample repeats the node's labels, and its creation time is that of the request.
  schema: z.object({
    metadata: Metadata.pick({ name: true }),
    timestamp: z.string().optional(),
    usage: WireResourceList,
  }),
  reduce: ({ timestamp, usage }) => ({ sampledAt: parseTime(timestamp), usage: canonicalResources(usage) }),
  health: () => healthy(),
  detail: ({ usage }) => ({ usage }),
});
export type NodeSample = RecordOf<typeof nodeMetrics>;
