import { type Labels, labelOf } from "../kubernetes/selectors.ts";

export const POOL_LABEL = "karpenter.sh/nodepool";
export const CAPACITY_TYPE_LABEL = "karpenter.sh/capacity-type";
export const INSTANCE_TYPE_LABEL = "node.kubernetes.io/instance-type";
export const HOSTNAME_LABEL = "kubernetes.io/hostname";
export const ZONE_LABEL = "topology.kubernetes.io/zone";
export const ARCHITECTURE_LABEL = "kubernetes.io/arch";

export const zoneOf = (labels: Labels | undefined): string | undefined =>
  labelOf(labels, ZONE_LABEL) ?? labelOf(labels, "failure-domain.beta.kubernetes.io/zone");
