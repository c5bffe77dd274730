import * as z from "zod";
import { canonicalResources } from "../../kubernetes/amounts.ts";
import { type Condition, Conditions, findCondition } from "../../kubernetes/conditions.ts";
import { groupOf, IntOrString, Metadata, WireResourceList } from "../../kubernetes/object.ts";
import { Labels, Requirement } from "../../kubernetes/selectors.ts";
import { Taint } from "../../kubernetes/taints.ts";
import { parseTime } from "../../lib/time.ts";
import { degraded, healthy, progressing, type Verdict } from "../health.ts";
import { defineKind, type RecordOf } from "../kind.ts";
import { MOST_NODES } from "../node.ts";
import { optionalText } from "../wire.ts";
import { claimStage, failedCondition } from "./claim-stage.ts";

const amounts = WireResourceList.optional();

const KARPENTER = { group: "karpenter.sh", versions: ["v1", "v1beta1"], namespaced: false, journaled: true };

const ClassRef = z
  .object({ group: optionalText, apiVersion: optionalText, kind: optionalText, name: z.string() })
  .optional();

/** v1beta1 names the class's `apiVersion` where v1 names its group, and may leave out both that and the kind. */
const classOf = (ref: z.infer<typeof ClassRef>) =>
  ref && {
    group: ref.group ?? groupOf(ref.apiVersion),
    kind: ref.kind ?? "",
    name: ref.name,
    apiVersion: ref.apiVersion,
  };

const Template = z.object({
  metadata: z.object({ labels: Labels.optional() }).optional(),
  spec: z
    .object({
      nodeClassRef: ClassRef,
      requirements: z.array(Requirement.extend({ minValues: z.number().optional() })).optional(),
      taints: z.array(Taint).optional(),
      startupTaints: z.array(Taint).optional(),
      expireAfter: optionalText,
      terminationGracePeriod: optionalText,
    })
    .optional(),
});

const Disruption = z.object({
  consolidationPolicy: optionalText,
  consolidateAfter: optionalText,
  expireAfter: optionalText,
  budgets: z
    .array(
      z.object({
        nodes: IntOrString.optional(),
        reasons: z.array(z.string()).optional(),
        schedule: optionalText,
        duration: optionalText,
      }),
    )
    .optional(),
});

interface Conditioned {
  generation?: number;
  conditions: readonly Condition[];
}

/** The condition, unless it was written for an earlier generation. */
export function currentCondition({ generation = 0, conditions }: Conditioned, type: string): Condition | undefined {
  const condition = findCondition(conditions, type);
  return (condition?.observedGeneration || generation) < generation ? undefined : condition;
}

export function readiness(record: Conditioned): boolean | undefined {
  const status = currentCondition(record, "Ready")?.status;
  return status === "True" || status === "False" ? status === "True" : undefined;
}

export function healthByReadiness(record: Conditioned): Verdict {
  const ready = readiness(record);
  if (ready === undefined) return progressing("Karpenter has not confirmed that it is ready");
  return ready ? healthy() : degraded(findCondition(record.conditions, "Ready")?.message);
}

export const nodePool = defineKind({
  ...KARPENTER,
  kind: "NodePool",
  plural: "nodepools",
  schema: z.object({
    metadata: Metadata.extend({
      managedFields: z.array(z.object({ time: optionalText, subresource: optionalText })).optional(),
    }),
    spec: z.object({
      weight: z.number().optional(),
      replicas: z.number().optional(),
      limits: amounts,
      template: Template.optional(),
      disruption: Disruption.optional(),
    }),
    status: z.object({ conditions: Conditions, resources: amounts }).optional(),
  }),
  reduce({ metadata: { managedFields = [] }, spec, status = {} }) {
    // An object has no time of its last edit, but the API server dates each manager's last write.
    const edits = managedFields.flatMap(({ time, subresource }) =>
      subresource === "status" ? [] : (parseTime(time) ?? []),
    );
    const { template: { metadata, spec: node = {} } = {}, disruption: { expireAfter, ...disruption } = {} } = spec;
    return {
      nodeClass: classOf(node.nodeClassRef),
      updatedAt: edits.length > 0 ? Math.max(...edits) : undefined,
      limits: canonicalResources(spec.limits),
      provisioned: status.resources && canonicalResources(status.resources),
      conditions: status.conditions ?? [],
      configuration: {
        weight: spec.weight,
        replicas: spec.replicas,
        labels: metadata?.labels ?? {},
        requirements: (node.requirements ?? []).map((rule) => ({ ...rule, values: rule.values ?? [] })),
        taints: node.taints ?? [],
        startupTaints: node.startupTaints ?? [],
        expireAfter: node.expireAfter ?? expireAfter,
        terminationGracePeriod: node.terminationGracePeriod,
      },
      disruption: {
        ...disruption,
        budgets: (disruption.budgets ?? []).map(({ nodes = "10%", reasons = [], ...window }) => ({
          nodes: String(nodes),
          reasons,
          ...window,
        })),
      },
    };
  },
  health(pool) {
    const registration = currentCondition(pool, "NodeRegistrationHealthy");
    return registration?.status === "False"
      ? degraded(registration.message || "Its nodes fail to register")
      : healthByReadiness(pool);
  },
  detail: ({ nodeClass, limits, provisioned, conditions }) => ({ nodeClass, limits, provisioned, conditions }),
});
export type NodePool = RecordOf<typeof nodePool>;

export const nodeClaim = defineKind({
  ...KARPENTER,
  kind: "NodeClaim",
  plural: "nodeclaims",
  most: MOST_NODES,
  schema: z.object({
    metadata: Metadata,
    spec: z.object({ nodeClassRef: ClassRef }).optional(),
    status: z
      .object({
        conditions: Conditions,
        nodeName: optionalText,
        providerID: optionalText,
        capacity: amounts,
        allocatable: amounts,
      })
      .optional(),
  }),
  reduce: ({ spec, status = {} }, version) => ({
    version,
    nodeClass: classOf(spec?.nodeClassRef),
    nodeName: status.nodeName || undefined,
    providerID: status.providerID || undefined,
    capacity: canonicalResources(status.capacity),
    allocatable: canonicalResources(status.allocatable),
    conditions: status.conditions ?? [],
  }),
  health(claim) {
    const stage = claimStage(claim);
    if (stage === "failed") return degraded(failedCondition(claim)?.message);
    return stage === "ready" ? healthy() : progressing(`It is ${stage}`);
  },
  detail: (claim) => ({
    stage: claimStage(claim),
    nodeName: claim.nodeName,
    capacity: claim.capacity,
    conditions: claim.conditions,
  }),
});
export type NodeClaim = RecordOf<typeof nodeClaim>;
