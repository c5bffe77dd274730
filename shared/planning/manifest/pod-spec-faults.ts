import type { Container, PodSpec } from "../../kubernetes/pod-spec.ts";
import { parseQuantity } from "../../kubernetes/quantity.ts";
import type { Requirement } from "../../kubernetes/selectors.ts";
import type { ManifestPath } from "./documents.ts";

type Faults = Generator<[ManifestPath, string]>;

const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
const SET_OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist"];
const RESOURCE_NAME = /^(cpu|memory|ephemeral-storage|hugepages-.+|.+\/.+)$/;
const MAX_RULES = 20;

/** What the API server would refuse, where reading past it would give a wrong count. */
export function* podSpecFaults(spec: PodSpec): Faults {
  if (!spec.containers?.length) yield [["containers"], "must list at least one container."];
  yield* resourceFaults(spec.resources, ["resources"]);
  for (const list of ["containers", "initContainers"] as const) {
    for (const [index, container] of (spec[list] ?? []).entries()) yield* containerFaults(container, [list, index]);
  }
  for (const [index, { operator, effect }] of (spec.tolerations ?? []).entries()) {
    yield* oneOf(operator, ["Equal", "Exists"], ["tolerations", index, "operator"]);
    yield* oneOf(effect, ["NoSchedule", "PreferNoSchedule", "NoExecute"], ["tolerations", index, "effect"]);
  }
  yield* affinityFaults(spec.affinity);
  yield* spreadFaults(spec.topologySpreadConstraints);
}

function* containerFaults({ resources, ports = [], restartPolicy }: Container, path: ManifestPath): Faults {
  yield* resourceFaults(resources, [...path, "resources"]);
  yield* oneOf(restartPolicy, ["Always", "OnFailure", "Never"], [...path, "restartPolicy"]);
  for (const [index, { protocol }] of ports.entries()) {
    yield* oneOf(protocol, ["TCP", "UDP", "SCTP"], [...path, "ports", index, "protocol"]);
  }
}

function* resourceFaults(resources: Container["resources"], path: ManifestPath): Faults {
  for (const list of ["limits", "requests"] as const) {
    for (const [name, value] of Object.entries(resources?.[list] ?? {})) {
      const at = [...path, list, name];
      const amount = parseQuantity(value)?.nanos;
      const limit = parseQuantity(resources?.limits?.[name] ?? "")?.nanos;
      if (!RESOURCE_NAME.test(name)) yield [at, "is not a resource. Use cpu, memory, or a name like nvidia.com/gpu."];
      else if (amount === undefined) yield [at, `is "${value}", not a quantity. Write it like 500m, 0.5, 512Mi or 2G.`];
      else if (amount < 0n) yield [at, "must not be negative."];
      else if (limit !== undefined && amount > limit) yield [at, "must not be above its limit."];
    }
  }
}

function* affinityFaults({ nodeAffinity, podAntiAffinity }: PodSpec["affinity"] = {}): Faults {
  for (const [index, term] of (nodeAffinity?.[REQUIRED]?.nodeSelectorTerms ?? []).entries()) {
    const path = ["affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms", index];
    yield* operatorFaults(term.matchExpressions, [...SET_OPERATORS, "Gt", "Lt"], [...path, "matchExpressions"]);
    yield* operatorFaults(term.matchFields, ["In", "NotIn"], [...path, "matchFields"]);
  }
  const terms = podAntiAffinity?.[REQUIRED] ?? [];
  const path = ["affinity", "podAntiAffinity", REQUIRED];
  if (terms.length > MAX_RULES) yield [path, `may hold at most ${MAX_RULES} terms.`];
  for (const [index, term] of terms.entries()) {
    for (const field of ["labelSelector", "namespaceSelector"] as const) {
      yield* operatorFaults(term[field]?.matchExpressions, SET_OPERATORS, [...path, index, field, "matchExpressions"]);
    }
  }
}

function* spreadFaults(constraints: PodSpec["topologySpreadConstraints"] = []): Faults {
  if (constraints.length > MAX_RULES) yield [["topologySpreadConstraints"], `may hold at most ${MAX_RULES} rules.`];
  for (const [index, rule] of constraints.entries()) {
    const at = (...fields: string[]) => ["topologySpreadConstraints", index, ...fields];
    if (rule.maxSkew < 1) yield [at("maxSkew"), "must be at least 1."];
    yield* oneOf(rule.whenUnsatisfiable, ["DoNotSchedule", "ScheduleAnyway"], at("whenUnsatisfiable"));
    yield* oneOf(rule.nodeAffinityPolicy, ["Honor", "Ignore"], at("nodeAffinityPolicy"));
    yield* oneOf(rule.nodeTaintsPolicy, ["Honor", "Ignore"], at("nodeTaintsPolicy"));
    yield* operatorFaults(rule.labelSelector?.matchExpressions, SET_OPERATORS, at("labelSelector", "matchExpressions"));
  }
}

function* operatorFaults(requirements: Requirement[] | undefined, allowed: string[], path: ManifestPath): Faults {
  for (const [index, { operator }] of (requirements ?? []).entries()) {
    yield* oneOf(operator, allowed, [...path, index, "operator"]);
  }
}

function* oneOf(value: string | undefined, allowed: string[], path: ManifestPath): Faults {
  if (value && !allowed.includes(value)) yield [path, `is "${value}", and must be one of ${allowed.join(", ")}.`];
}
