import * as z from "zod";
import { canonicalResources } from "../kubernetes/amounts.ts";
import { Conditions, findCondition } from "../kubernetes/conditions.ts";
import { Metadata, WireResourceList } from "../kubernetes/object.ts";
import { Taint } from "../kubernetes/taints.ts";
import { degraded, healthy, suspended, unknown } from "./health.ts";
import { defineKind, type RecordOf } from "./kind.ts";
import { optionalText } from "./wire.ts";

/** Twice what Kubernetes supports. */
export const MOST_NODES = 10_000;

export const node = defineKind({
  group: "",
  kind: "Node",
  plural: "nodes",
  versions: ["v1"],
  namespaced: false,
  journaled: true,
  most: MOST_NODES,
  schema: z.object({
    metadata: Metadata,
    spec: z
      .object({ unschedulable: z.boolean().optional(), providerID: optionalText, taints: z.array(Taint).optional() })
      .optional(),
    status: z
      .object({
        allocatable: WireResourceList.optional(),
        conditions: Conditions,
        nodeInfo: z.object({ osImage: optionalText, kubeletVersion: optionalText }).optional(),
      })
      .optional(),
  }),
  reduce: ({ spec = {}, status = {} }) => ({
    allocatable: canonicalResources(status.allocatable),
    cordoned: spec.unschedulable === true,
    taints: spec.taints ?? [],
    providerID: spec.providerID,
    conditions: status.conditions ?? [],
    osImage: status.nodeInfo?.osImage,
    kubeletVersion: status.nodeInfo?.kubeletVersion,
  }),
  health({ conditions, cordoned }) {
    const ready = findCondition(conditions, "Ready");
    if (ready?.status === "True") return cordoned ? suspended("Cordoned") : healthy();
    return ready?.status === "False" ? degraded(ready.message) : unknown(ready?.message);
  },
  detail: ({ allocatable, cordoned, taints, conditions, osImage, kubeletVersion }) => ({
    allocatable,
    cordoned,
    taints,
    conditions,
    osImage,
    kubeletVersion,
  }),
});
export type Node = RecordOf<typeof node>;

export const isReady = ({ conditions }: Node): boolean => findCondition(conditions, "Ready")?.status === "True";

export const takesNoPods = (each: Node): boolean => !isReady(each) || each.cordoned;

/** The cloud provider says that its machine is stopped. */
export const isShutDown = (each: Node): boolean =>
  !isReady(each) && each.taints.some(({ key }) => key === "node.cloudprovider.kubernetes.io/shutdown");

/** A virtual kubelet stands for a container service, and reports a quota or a made-up figure as its size. */
export const isVirtual = ({ labels = {}, taints }: Node): boolean =>
  labels.type === "virtual-kubelet" ||
  labels["liqo.io/type"] === "virtual-node" ||
  taints.some(({ key }) => key === "virtual-kubelet.io/provider");

/** Percentages, history and the forecast count only these nodes, and only the pods on them. */
export const isCapacity = (each: Node): boolean => !isVirtual(each) && !isShutDown(each);
