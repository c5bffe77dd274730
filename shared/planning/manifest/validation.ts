import * as z from "zod";
import { Container, PodSpec } from "../../kubernetes/pod-spec.ts";
import { parseQuantity } from "../../kubernetes/quantity.ts";
import { type LabelSelector, type Labels, matchesSelector, type Requirement } from "../../kubernetes/selectors.ts";
import type { Toleration } from "../../kubernetes/taints.ts";
import { type ManifestFaults, type ManifestPath, refused, unreadable, warning } from "./faults.ts";

// The API server's rules that its schema does not state. These are the ones that authors break most often.

const name = z.string().optional();
const ProbedPort = z.object({ port: z.unknown().optional() }).optional();
const Probe = z.looseObject({ httpGet: ProbedPort, tcpSocket: ProbedPort }).optional();
const AuthoredContainer = Container.extend({
  volumeMounts: z.array(z.object({ name })).optional(),
  livenessProbe: Probe,
  readinessProbe: Probe,
  startupProbe: Probe,
});

/** A pod's spec with the fields that are checked here, but do not affect scheduling. */
export const AuthoredPodSpec = PodSpec.extend({
  containers: z.array(AuthoredContainer).optional(),
  initContainers: z.array(AuthoredContainer).optional(),
  volumes: z.array(PodSpec.shape.volumes.unwrap().element.extend({ name })).optional(),
});
type AuthoredPodSpec = z.infer<typeof AuthoredPodSpec>;

const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
const SET_OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist"];
const PROBE_ACTIONS = ["exec", "httpGet", "tcpSocket", "grpc"];
const RESOURCE_NAME = /^(cpu|memory|ephemeral-storage|hugepages-.+|.+\/.+)$/;
const DNS_LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/;
const LABEL_NAME = /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;
const MAX_RULES = 20;

const isDnsName = (text: string) =>
  text.length <= 253 && text.split(".").every((part) => /^(?!-)[a-z\d-]+(?<!-)$/.test(part));

export function* metadataFaults(
  { name, generateName, namespace }: { name?: string; generateName?: string; namespace?: string },
  path: ManifestPath,
): ManifestFaults {
  if (!name && !generateName) yield refused([...path, "name"], "is missing.");
  if (name && !isDnsName(name)) yield refused([...path, "name"], "may hold only a-z, 0-9, hyphens and dots.");
  if (namespace) yield* dnsLabelFaults(namespace, [...path, "namespace"]);
}

function* dnsLabelFaults(text: string, path: ManifestPath): ManifestFaults {
  if (!DNS_LABEL.test(text)) yield refused(path, "must be at most 63 of a-z, 0-9 and hyphens.");
}

export function* labelFaults(labels: Labels | undefined, path: ManifestPath): ManifestFaults {
  for (const [key, value] of Object.entries(labels ?? {})) {
    const slash = key.indexOf("/");
    const isKey = LABEL_NAME.test(key.slice(slash + 1)) && (slash < 0 || isDnsName(key.slice(0, slash)));
    if (isKey && (value === "" || LABEL_NAME.test(value))) continue;
    yield refused(
      [...path, key],
      "is not a valid label. Use at most 63 letters, digits, hyphens, dots and underscores.",
    );
  }
}

export function* selectorFaults(selector: LabelSelector, podLabels: Labels, path: ManifestPath): ManifestFaults {
  const { matchLabels = {}, matchExpressions = [] } = selector;
  if (Object.keys(matchLabels).length + matchExpressions.length === 0) yield refused(path, "must not be empty.");
  else if (!matchesSelector(podLabels, selector)) yield refused(path, "does not match the labels of the template.");
}

/** `claimedVolumes` are those that a StatefulSet adds to its pods. */
export function* podSpecFaults(spec: AuthoredPodSpec, claimedVolumes: unknown[], path: ManifestPath): ManifestFaults {
  if (!spec.containers?.length) yield unreadable([...path, "containers"], "must list at least one container.");
  yield* resourceFaults(spec.resources, [...path, "resources"]);
  yield* labelFaults(spec.nodeSelector, [...path, "nodeSelector"]);

  const volumes = new Set([...claimedVolumes, ...(spec.volumes ?? []).map(({ name }) => name)]);
  const names = new Set<string | undefined>();
  for (const list of ["containers", "initContainers"] as const) {
    for (const [index, container] of (spec[list] ?? []).entries()) {
      const at = [...path, list, index];
      if (names.has(container.name)) yield refused([...at, "name"], "is also the name of another container.");
      names.add(container.name);
      yield* containerFaults(container, volumes, at);
    }
  }
  for (const [index, toleration] of (spec.tolerations ?? []).entries()) {
    yield* tolerationFaults(toleration, [...path, "tolerations", index]);
  }
  yield* affinityFaults(spec.affinity, [...path, "affinity"]);
  yield* spreadFaults(spec.topologySpreadConstraints, [...path, "topologySpreadConstraints"]);
}

function* containerFaults(
  container: z.infer<typeof AuthoredContainer>,
  volumes: Set<unknown>,
  path: ManifestPath,
): ManifestFaults {
  const { name, image, resources, ports = [], restartPolicy, volumeMounts = [] } = container;
  if (name !== undefined) yield* dnsLabelFaults(name, [...path, "name"]);
  if (!image) yield refused([...path, "image"], "is missing.");
  yield* resourceFaults(resources, [...path, "resources"]);
  yield* oneOf(restartPolicy, ["Always", "OnFailure", "Never"], [...path, "restartPolicy"]);
  for (const [index, { containerPort = 1, hostPort = 0 }] of ports.entries()) {
    if (containerPort < 1 || hostPort < 0 || Math.max(containerPort, hostPort) > 65_535) {
      yield refused([...path, "ports", index], "must have ports from 1 to 65535.");
    }
  }
  for (const [index, mount] of volumeMounts.entries()) {
    if (!volumes.has(mount.name)) yield refused([...path, "volumeMounts", index, "name"], "is not one of the volumes.");
  }
  for (const field of ["livenessProbe", "readinessProbe", "startupProbe"] as const) {
    const probe = container[field];
    if (probe && PROBE_ACTIONS.filter((action) => action in probe).length !== 1) {
      yield refused([...path, field], `must have exactly one of ${PROBE_ACTIONS.join(", ")}.`);
    }
    for (const action of ["httpGet", "tcpSocket"] as const) {
      const port = probe?.[action]?.port;
      if (typeof port === "string" && !/[a-z]/.test(port)) {
        yield refused([...path, field, action, "port"], "must be a port's name, or a number without quotes.");
      }
    }
  }
}

function* resourceFaults(resources: Container["resources"], path: ManifestPath): ManifestFaults {
  for (const list of ["limits", "requests"] as const) {
    for (const [name, value] of Object.entries(resources?.[list] ?? {})) {
      const at = [...path, list, name];
      const amount = parseQuantity(value)?.nanos ?? 0n;
      const limit = parseQuantity(resources?.limits?.[name] ?? "")?.nanos;
      const isExtended = name.includes("/") && !name.includes("kubernetes.io/");
      if (!RESOURCE_NAME.test(name)) {
        yield unreadable(at, "is not a resource. Use cpu, memory, or a name like nvidia.com/gpu.");
      } else if (amount < 0n) yield unreadable(at, "must not be negative.");
      else if (limit !== undefined && amount > limit) yield unreadable(at, "must not be above its limit.");
      else if (isExtended && amount % 1_000_000_000n !== 0n) yield refused(at, "must be a whole number.");
      else if ((isExtended || name.startsWith("hugepages-")) && amount !== limit) {
        yield refused(at, "needs a limit of the same amount.");
      } else yield* unitWarnings(name, String(value), at);
    }
  }
}

/** Kubernetes accepts any suffix for any resource, and then means it. */
function* unitWarnings(resource: string, text: string, path: ManifestPath): ManifestFaults {
  const number = Number.parseFloat(text);
  const isBytes = resource === "memory" || resource === "ephemeral-storage";
  // kubectl prints 1.1Gi as 1181116006400m, which is no mistake.
  if (isBytes && text.endsWith("m") && number < 1e6) {
    yield warning(
      path,
      `is "${text}", which is ${number / 1000} bytes: m means thousandths. Did you mean ${number}Mi?`,
    );
  } else if (isBytes && /^[\d.]+$/.test(text) && number > 0 && number < 65_536) {
    yield warning(path, `is ${text} bytes. Did you mean ${text}Mi or ${text}Gi?`);
  } else if (resource === "cpu" && /[kKMG]i?$/.test(text)) {
    yield warning(path, `is "${text}", which is a thousand cores or more. Did you mean ${number}m?`);
  }
}

function* tolerationFaults({ key, operator, value, effect, tolerationSeconds }: Toleration, path: ManifestPath) {
  if (!key && operator !== "Exists") yield refused(path, "needs a key, or the operator Exists.");
  if (value && operator === "Exists") yield refused([...path, "value"], "cannot go with the operator Exists.");
  if (tolerationSeconds !== undefined && effect !== "NoExecute") {
    yield refused([...path, "tolerationSeconds"], "needs the effect NoExecute.");
  }
}

function* affinityFaults(affinity: PodSpec["affinity"] = {}, path: ManifestPath): ManifestFaults {
  const nodeTerms = affinity.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms;
  const nodePath = [...path, "nodeAffinity", REQUIRED, "nodeSelectorTerms"];
  if (nodeTerms?.length === 0) yield refused(nodePath, "must list at least one term.");
  for (const [index, { matchExpressions, matchFields }] of (nodeTerms ?? []).entries()) {
    const operators = [...SET_OPERATORS, "Gt", "Lt"];
    yield* requirementFaults(matchExpressions, operators, [...nodePath, index, "matchExpressions"]);
    yield* requirementFaults(matchFields, ["In", "NotIn"], [...nodePath, index, "matchFields"]);
  }
  for (const rule of ["podAffinity", "podAntiAffinity"] as const) {
    const terms = affinity[rule]?.[REQUIRED] ?? [];
    if (terms.length > MAX_RULES) yield unreadable([...path, rule, REQUIRED], `may hold at most ${MAX_RULES} terms.`);
    for (const [index, term] of terms.entries()) {
      for (const field of ["labelSelector", "namespaceSelector"] as const) {
        const at = [...path, rule, REQUIRED, index, field, "matchExpressions"];
        yield* requirementFaults(term[field]?.matchExpressions, SET_OPERATORS, at);
      }
    }
  }
}

function* spreadFaults(rules: PodSpec["topologySpreadConstraints"] = [], path: ManifestPath): ManifestFaults {
  if (rules.length > MAX_RULES) yield unreadable(path, `may hold at most ${MAX_RULES} rules.`);
  const seen = new Set<string>();
  for (const [index, { maxSkew, topologyKey, whenUnsatisfiable, labelSelector, minDomains }] of rules.entries()) {
    const at = (...fields: string[]) => [...path, index, ...fields];
    if (maxSkew < 1) yield unreadable(at("maxSkew"), "must be at least 1.");
    if (seen.has(`${topologyKey} ${whenUnsatisfiable}`)) yield refused(at("topologyKey"), "is in an earlier rule too.");
    seen.add(`${topologyKey} ${whenUnsatisfiable}`);
    if (minDomains !== undefined && (minDomains < 1 || whenUnsatisfiable !== "DoNotSchedule")) {
      yield refused(at("minDomains"), "must be at least 1, and needs DoNotSchedule.");
    }
    yield* requirementFaults(labelSelector?.matchExpressions, SET_OPERATORS, at("labelSelector", "matchExpressions"));
  }
}

function* requirementFaults(list: Requirement[] | undefined, operators: string[], path: ManifestPath): ManifestFaults {
  for (const [index, { operator, values = [] }] of (list ?? []).entries()) {
    yield* oneOf(operator, operators, [...path, index, "operator"]);
    const takesValues = !operator.endsWith("Exist") && operator !== "Exists";
    if (takesValues === values.length > 0) continue;
    yield refused([...path, index, "values"], `${takesValues ? "is needed for" : "cannot go with"} ${operator}.`);
  }
}

function* oneOf(value: string | undefined, allowed: string[], path: ManifestPath): ManifestFaults {
  if (value && !allowed.includes(value)) {
    yield unreadable(path, `is "${value}", and must be one of ${allowed.join(", ")}.`);
  }
}
