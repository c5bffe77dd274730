import type { Requirement } from "../../../shared/kubernetes/selectors.ts";
import type { Taint } from "../../../shared/kubernetes/taints.ts";
import { type Manifest, timestamp } from "../kubernetes/manifest.ts";
import { type Meta, metadata, ownerMetadata } from "../objects.ts";

type Text = Record<string, string>;

/** A condition with every field that Karpenter's definitions require. */
export const step = (type: string, status: string, at: number, reason = type, message = "") => ({
  type,
  status,
  reason,
  message,
  lastTransitionTime: timestamp(at),
});
export type ClaimCondition = ReturnType<typeof step>;

const classRef = (name: string) => ({ group: "karpenter.k8s.aws", kind: "EC2NodeClass", name });

/** With a `fault`, it is not ready. */
export function makeNodeClass(name: string, { createdAt = 0, fault }: { createdAt?: number; fault?: string } = {}) {
  const selector = [{ tags: { "karpenter.sh/discovery": name } }];
  const ready = fault
    ? step("Ready", "False", createdAt, "UnhealthyDependents", fault)
    : step("Ready", "True", createdAt);
  return {
    apiVersion: "karpenter.k8s.aws/v1",
    kind: "EC2NodeClass",
    metadata: ownerMetadata("EC2NodeClass", name, { createdAt }),
    spec: {
      role: "karpenter-node",
      amiSelectorTerms: [{ alias: "al2023@latest" }],
      subnetSelectorTerms: selector,
      securityGroupSelectorTerms: selector,
    },
    status: { conditions: [ready] },
  };
}

export interface PoolOptions {
  createdAt?: number;
  nodeClass?: string;
  limits?: Text;
  provisioned?: Text;
  replicas?: number;
  /** The labels that its nodes get. */
  labels?: Text;
  requirements?: Requirement[];
  taints?: Taint[];
  startupTaints?: Taint[];
  conditions?: ClaimCondition[];
}

export function makeNodePool(name: string, options: PoolOptions = {}) {
  const { createdAt = 0, limits, provisioned, replicas, labels, requirements = [], taints, startupTaints } = options;
  const nodeClassRef = classRef(options.nodeClass ?? "default");
  return {
    apiVersion: "karpenter.sh/v1",
    kind: "NodePool",
    metadata: ownerMetadata("NodePool", name, { createdAt }),
    spec: {
      limits,
      replicas,
      disruption: {
        consolidationPolicy: "WhenEmptyOrUnderutilized",
        consolidateAfter: "1m",
        budgets: [{ nodes: "10%" }],
      },
      template: {
        metadata: { labels },
        spec: { nodeClassRef, requirements, taints, startupTaints, expireAfter: "720h" },
      },
    },
    status: { resources: provisioned, conditions: options.conditions ?? [step("Ready", "True", createdAt)] },
  };
}

const STEPS = ["Launched", "Registered", "Initialized", "Ready"] as const;

export interface ClaimOptions extends Meta {
  /** The last step of its launch that has succeeded. */
  reached?: (typeof STEPS)[number];
  /** When that step succeeded. */
  at?: number;
  /** Why the next step fails. */
  failure?: { reason: string; message: string };
  node?: string;
  providerID?: string;
  capacity?: Text;
  allocatable?: Text;
}

export function makeNodeClaim(name: string, pool: Manifest, options: ClaimOptions = {}) {
  const { createdAt = 0, at = createdAt, reached, failure, node, providerID, capacity, allocatable } = options;
  const passed = reached ? STEPS.indexOf(reached) + 1 : 0;
  const conditions = STEPS.map((type, index) => {
    if (index < passed) return step(type, "True", at);
    const { reason = "AwaitingReconciliation", message } = (index === passed && failure) || {};
    return step(type, "Unknown", at, reason, message);
  });
  const labels = { "karpenter.sh/nodepool": pool.metadata.name };
  return {
    apiVersion: "karpenter.sh/v1",
    kind: "NodeClaim",
    metadata: ownerMetadata("NodeClaim", name, { owner: pool, labels, ...options, createdAt }),
    spec: { nodeClassRef: classRef("default"), requirements: [] },
    status: { conditions, nodeName: node, providerID, capacity, allocatable },
  };
}

export interface EventOptions {
  at?: number;
  message?: string;
  count?: number;
  type?: "Normal" | "Warning";
}

/** Events on objects with no namespace are kept in `default`. */
export function eventOn(subject: Manifest, reason: string, { at = 0, message, count = 1, type }: EventOptions = {}) {
  const { name, uid } = subject.metadata;
  return {
    apiVersion: "v1",
    kind: "Event",
    metadata: metadata(`${name}.${reason.toLowerCase()}`, { namespace: "default" }),
    involvedObject: { apiVersion: subject.apiVersion, kind: subject.kind, name, uid },
    source: { component: "karpenter" },
    type: type ?? "Normal",
    reason,
    message,
    count,
    lastTimestamp: timestamp(at),
  };
}
