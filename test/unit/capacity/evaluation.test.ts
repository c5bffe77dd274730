import { expect, test } from "vitest";
import { makeNodeClaim, makeNodeClass, makeNodePool, step } from "../../../cli/demo/capacity/karpenter-objects.ts";
import { makePod } from "../../../cli/demo/objects.ts";
import { capacityOf, NO_CPU, poolNode } from "../../support/capacity.ts";

const ZONE = "topology.kubernetes.io/zone";
const rule = (key, operator, ...values) => ({ key, operator, values });
const terms = (...nodeSelectorTerms) => ({
  affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
});
const needs = (...matchExpressions) => terms({ matchExpressions });
const offers = (...requirements) => ({ requirements });
const taint = { key: "team", value: "ml", effect: "NoSchedule" };

function evaluate(pool, podSpec, { requests = { cpu: "2" }, others = [makeNodeClass("default")] } = {}) {
  const objects = [makeNodePool("p", pool), makePod("waits", { podSpec, requests, unschedulable: NO_CPU }), others];
  return capacityOf(objects).demand().items[0].poolEvaluations[0];
}

test.each([
  ["nothing is asked", {}, {}],
  ["the pool is named", {}, { nodeSelector: { "karpenter.sh/nodepool": "p" } }],
  ["a template label matches", { labels: { team: "ml" } }, { nodeSelector: { team: "ml" } }],
  [
    "a beta label stands for the stable one",
    offers(rule("kubernetes.io/arch", "In", "arm64")),
    { nodeSelector: { "beta.kubernetes.io/arch": "arm64" } },
  ],
  ["an undeclared custom label is to be absent", {}, needs(rule("team", "NotIn", "ml"))],
  ["the pool lets the pod choose the value", offers(rule("team", "Exists")), { nodeSelector: { team: "ml" } }],
  [
    "ranges meet in one number",
    offers(rule("size", "Gte", "4"), rule("size", "Lte", "5")),
    needs(rule("size", "NotIn", "4")),
  ],
  [
    "one of two terms matches",
    offers(rule(ZONE, "In", "b")),
    terms({ matchExpressions: [rule(ZONE, "In", "a")] }, { matchExpressions: [rule(ZONE, "In", "b")] }),
  ],
  ["a hostname is avoided", {}, needs(rule("kubernetes.io/hostname", "NotIn", "a"))],
  ["the taint is tolerated", { taints: [taint] }, { tolerations: [{ key: "team", value: "ml" }] }],
  ["the taint is only for start-up", { startupTaints: [taint] }, {}],
  ["the pod just reaches the limit", { limits: { cpu: "10" }, provisioned: { cpu: "8" } }, {}],
  ["minValues is met and left alone", offers({ ...rule(ZONE, "In", "a", "b"), minValues: 2 }), {}],
])("compatible: %s", (_name, pool, podSpec) => {
  expect(evaluate(pool, podSpec)).toMatchObject({ result: "declared_compatible", evidence: [], unknownPredicates: [] });
});

test.each([
  [
    "nodePoolReady",
    { conditions: [step("Ready", "False", 0)] },
    {},
    { observedValues: ["not_ready"], expectedValues: ["ready"] },
  ],
  [
    "permanentTaint",
    { taints: [taint] },
    {},
    { observedValues: ["team=ml:NoSchedule"], sourcePath: "spec.template.spec.taints" },
  ],
  [
    "selectorRequirement",
    offers(rule(ZONE, "In", "a", "b")),
    { nodeSelector: { [ZONE]: "c" } },
    {
      observedValues: [`${ZONE} In [c]`],
      expectedValues: [`${ZONE} In [a,b]`],
      sourcePath: `spec.nodeSelector.${ZONE}`,
    },
  ],
  ["selectorRequirement", {}, { nodeSelector: { constructor: "ml" } }, {}],
  ["selectorRequirement", {}, { nodeSelector: { "kubernetes.io/hostname": "a" } }, {}],
  ["selectorRequirement", offers(rule("size", "Gt", "4")), needs(rule("size", "Lt", "5")), {}],
  ["selectorRequirement", offers(rule("team", "Exists")), needs(rule("team", "DoesNotExist")), {}],
  [
    "selectorRequirement",
    offers(rule(ZONE, "In", "a", "b")),
    { nodeSelector: { [ZONE]: "a" }, ...needs(rule(ZONE, "In", "b")) },
    {},
  ],
  ["requiredNodeAffinity", {}, terms(), {}],
  ["requiredNodeAffinity", {}, terms({}), {}],
  [
    "configuredLimit",
    { limits: { cpu: "10" }, provisioned: { cpu: "9" } },
    {},
    { observedValues: ["provisioned=9", "perPodRequest=2"], expectedValues: ["limit=10"] },
  ],
  ["staticCapacity", { replicas: 0 }, {}, {}],
])("incompatible: %s (%#)", (predicate, pool, podSpec, details) => {
  expect(evaluate(pool, podSpec)).toMatchObject({
    result: "incompatible",
    evidence: [{ predicate, confidence: "high", ...details }],
  });
});

test.each([
  ["nodePool.readiness", { conditions: [] }, {}],
  [`providerOfferings.${ZONE}`, {}, { nodeSelector: { [ZONE]: "a" } }],
  ["nodeSelector.operator.team", {}, needs(rule("team", "Like", "m"))],
  ["requiredNodeAffinity.matchFields", {}, terms({ matchFields: [rule("metadata.name", "In", "a")] })],
  ["nodePool.limits", { limits: { cpu: "10" } }, {}],
  ["nodePool.limits.memory.capacityShape", { limits: { memory: "1Gi" }, provisioned: { memory: "1Gi" } }, {}],
  ["staticCapacity", { replicas: 2 }, {}],
  [
    `nodePool.requirements.${ZONE}.minValues`,
    offers({ ...rule(ZONE, "In", "a", "b"), minValues: 2 }),
    { nodeSelector: { [ZONE]: "a" } },
  ],
  [
    "interPodAntiAffinity",
    {},
    { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: ZONE }] } } },
  ],
  [
    "topologySpreadConstraints",
    {},
    { topologySpreadConstraints: [{ topologyKey: ZONE, maxSkew: 1, whenUnsatisfiable: "DoNotSchedule" }] },
  ],
  ["persistentVolumeTopology", {}, { volumes: [{ ephemeral: {} }] }],
  ["hostPort", {}, { containers: [{ ports: [{ hostPort: 80 }] }] }],
  ["schedulerName", {}, { schedulerName: "volcano" }],
  ["dynamicResourceAllocation", {}, { resourceClaims: [{ name: "gpu" }] }],
  ["providerResource.nvidia.com/gpu", {}, { containers: [{ resources: { requests: { "nvidia.com/gpu": "1" } } }] }],
])("unknown: %s", (predicate, pool, podSpec) => {
  expect(evaluate(pool, podSpec)).toMatchObject({ result: "unknown", evidence: [], unknownPredicates: [predicate] });
});

test("an unfamiliar toleration might match, so the taint is no evidence", () => {
  const { unknownPredicates } = evaluate(
    { taints: [taint] },
    { tolerations: [{ key: "team", operator: "Gt", value: "1" }] },
  );
  expect(unknownPredicates).toEqual(["nodePool.taints", "toleration.operator"]);
});

test("an unready class rules its pool out, and an unseen one leaves it open", () => {
  expect(evaluate({}, {}, { others: [makeNodeClass("default", { fault: "No subnet" })] }).evidence[0].predicate).toBe(
    "nodeClassReady",
  );
  expect(evaluate({}, {}, { others: [] }).unknownPredicates).toEqual(["nodeClass.readiness"]);
});

test("one node's CPU and another's memory make no machine", () => {
  const requests = { cpu: "12", memory: "48Gi" };
  const others = [
    makeNodeClass("default"),
    poolNode("a", "p", { cpu: "16", memory: "8Gi" }),
    poolNode("b", "p", { cpu: "2", memory: "64Gi" }),
  ];
  expect(evaluate({}, {}, { requests, others }).unknownPredicates).toEqual(["instanceShape.cpu.memory"]);

  const coming = makeNodeClaim("large", makeNodePool("p"), { allocatable: { cpu: "16", memory: "64Gi" } });
  expect(evaluate({}, {}, { requests, others: [...others, coming] }).result).toBe("declared_compatible");
});
