import * as z from "zod";
import { groupOf } from "../../kubernetes/object.ts";
import { PodSpec } from "../../kubernetes/pod-spec.ts";
import { LabelSelector, Labels } from "../../kubernetes/selectors.ts";
import type { DeclaredDevices } from "../devices/declared.ts";
import {
  type ManifestFault,
  type ManifestFaults,
  type ManifestPath,
  refused,
  unknownField,
  unreadable,
} from "./faults.ts";
import { type ManifestObject, valueAt } from "./objects.ts";
import { conform, hasField, isMapping, scalarText } from "./schema.ts";
import { AuthoredPodSpec, labelFaults, metadataFaults, podSpecFaults, selectorFaults } from "./validation.ts";

/** The pod that a workload would create. */
export interface Template {
  group: string;
  kind: string;
  namespace: string;
  name?: string;
  /** As the manifest gives it. */
  replicas?: number;
  /** How many pods would run at once. For a DaemonSet that depends on the cluster, and this is not used. */
  wanted: number;
  labels: Labels;
  spec: PodSpec;
  /** Fields that are not in the schema were ignored. */
  hasUnknownFields?: true;
  /** From the same file, for a pod that claims devices. */
  devices?: DeclaredDevices;
}

const text = z.string().optional();
const count = z.number().optional();
const Metadata = z
  .object({ name: text, generateName: text, namespace: text, uid: text, labels: Labels.optional() })
  .prefault({});
const PodTemplate = z.object({ metadata: Metadata, spec: AuthoredPodSpec });

/** The fields beside a workload's `template`. */
const WorkloadSpec = z
  .object({
    replicas: count,
    parallelism: count,
    completions: count,
    selector: LabelSelector.optional(),
    volumeClaimTemplates: z.array(z.object({ metadata: Metadata })).optional(),
  })
  .prefault({});

const SELECTING_KINDS = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"];

/** Checks a workload, and adds what is wrong with it to its `faults`. Gives nothing if its pod cannot be read. */
export function templateOf(
  object: ManifestObject,
  templatePath: ManifestPath,
  namespace: string,
): Template | undefined {
  const { kind, type, value, faults } = object;
  const typed = type ? conform(type, value, [], faults) : conformCustom(object);
  function read<T>(schema: z.ZodType<T>, path: ManifestPath): T | undefined {
    const { data, error } = schema.safeParse(valueAt(typed, path));
    // The types are right by now, so a field that fails here is absent.
    const below = error?.issues[0]?.path.filter((step) => typeof step !== "symbol");
    if (below) faults.push(unreadable([...path, ...below], "is missing."));
    return data;
  }

  const specPath = templatePath.slice(0, -1);
  const metadata = read(Metadata, ["metadata"]);
  const pod = read(PodTemplate, templatePath);
  const workload = specPath.length > 0 ? read(WorkloadSpec, specPath) : {};
  if (!metadata || !pod || !workload) return undefined;

  const { replicas, parallelism = 1, completions = Infinity, selector, volumeClaimTemplates = [] } = workload;
  const { labels = {} } = pod.metadata;
  const claims = volumeClaimTemplates.map((claim) => claim.metadata.name);
  const report = (found: ManifestFaults) => {
    for (const fault of found) faults.push(fault);
  };
  report(podSpecFaults(pod.spec, claims, [...templatePath, "spec"]));
  report(metadataFaults(metadata, ["metadata"]));
  report(labelFaults(metadata.labels, ["metadata", "labels"]));
  if (kind !== "Pod") report(labelFaults(labels, [...templatePath, "metadata", "labels"]));
  if (type && selector && SELECTING_KINDS.includes(kind))
    report(selectorFaults(selector, labels, ["spec", "selector"]));
  if (type) report(restartPolicyFaults(kind, pod.spec.restartPolicy, [...templatePath, "spec", "restartPolicy"]));
  for (const field of ["replicas", "parallelism", "completions"] as const) {
    if ((workload[field] ?? 0) < 0) faults.push(unreadable([...specPath, field], "must not be negative."));
  }

  const spec = PodSpec.parse(pod.spec);
  return {
    group: groupOf(scalarText(value.apiVersion)),
    kind,
    namespace: metadata.namespace || namespace,
    name: metadata.name,
    replicas,
    wanted: replicas ?? Math.min(parallelism, completions),
    labels,
    spec: {
      ...spec,
      // In a pod that was read from a cluster, the node is the scheduler's choice and not the author's.
      nodeName: kind === "Pod" && metadata.uid ? undefined : spec.nodeName,
      volumes: [...(spec.volumes ?? []), ...claims.map(() => ({ persistentVolumeClaim: {} }))],
    },
  };
}

function* restartPolicyFaults(kind: string, policy: string | undefined, path: ManifestPath): ManifestFaults {
  const restarts = (policy || "Always") === "Always";
  if (kind === "Pod" || kind === "PodTemplate" || restarts !== kind.endsWith("Job")) return;
  yield refused(path, `must be ${restarts ? "Never or OnFailure" : "Always"} in a ${kind}.`);
}

/** The parts that a custom kind shares with the built-in ones. The rest of its schema is its own. */
function conformCustom({ value, faults }: ManifestObject): unknown {
  const part = (type: string, path: ManifestPath, found: ManifestFault[] = faults) => {
    const given = valueAt(value, path);
    return given === undefined ? undefined : conform(type, given, path, found);
  };
  const misplaced = Object.keys(isMapping(value.spec) ? value.spec : {}).filter((key) =>
    hasField("core.v1.PodSpec", key),
  );
  for (const key of misplaced) {
    faults.push(unknownField(["spec", key], "is a field of the pod. It may belong under template.spec."));
  }
  return {
    metadata: part("meta.v1.ObjectMeta", ["metadata"]),
    spec: {
      replicas: part("integer", ["spec", "replicas"]),
      template: part("core.v1.PodTemplateSpec", ["spec", "template"]),
      volumeClaimTemplates: part("[core.v1.PersistentVolumeClaim]", ["spec", "volumeClaimTemplates"], []),
    },
  };
}
