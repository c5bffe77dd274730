import * as z from "zod";
import { PodSpec } from "../../kubernetes/pod-spec.ts";
import { Labels } from "../../kubernetes/selectors.ts";
import { isObject } from "../../lib/collections.ts";
import type { YamlDocument } from "../../lib/yaml.ts";
import { parseAs, type Refuse } from "./conform.ts";
import { invalidManifest, type ManifestPath, readDocuments } from "./documents.ts";
import { podSpecFaults } from "./pod-spec-faults.ts";

/** The pod that a workload would create. */
export interface Template {
  kind: string;
  namespace: string;
  name?: string;
  replicas?: number;
  labels: Labels;
  spec: PodSpec;
}

export const ManifestQuery = z.object({
  name: z.string().min(1).optional().describe("Chooses among several workloads: NAME or KIND/NAME."),
  namespace: z.string().min(1).optional().describe("For a manifest that names none. Otherwise `default`."),
});
export type ManifestQuery = z.infer<typeof ManifestQuery>;

const IN_SPEC = ["spec", "template"];

/** Where each kind keeps its pod. Any other kind counts if it has containers in the usual place. */
const TEMPLATE_PATHS = new Map(
  Object.entries({
    Pod: [],
    PodTemplate: ["template"],
    CronJob: ["spec", "jobTemplate", ...IN_SPEC],
    Deployment: IN_SPEC,
    ReplicaSet: IN_SPEC,
    ReplicationController: IN_SPEC,
    StatefulSet: IN_SPEC,
    DaemonSet: IN_SPEC,
    Job: IN_SPEC,
    Rollout: IN_SPEC,
  }),
);

const text = z.string().optional();
const Metadata = z.object({ name: text, namespace: text, uid: text, labels: Labels.optional() }).optional();
const PodTemplate = z.object({ metadata: Metadata, spec: PodSpec });
const WorkloadSpec = z
  .object({ replicas: z.number().optional(), volumeClaimTemplates: z.array(z.object({})).optional() })
  .optional();

interface Candidate {
  kind: string;
  object: unknown;
  path: ManifestPath;
  document: YamlDocument;
}

/** Finds the one workload in a file as people save them. */
export function readManifest(bytes: Uint8Array, query: ManifestQuery = {}): Template {
  const objects = readDocuments(bytes).flatMap((document) => objectsIn(document.value, [], document));
  return templateOf(choose(objects, query.name), query.namespace ?? "default");
}

const at = (value: unknown, path: ManifestPath): unknown =>
  path.reduce((parent, key) => (isObject(parent) ? parent[key] : undefined), value) ?? undefined;

function objectsIn(object: unknown, path: ManifestPath, document: YamlDocument, implied = ""): Candidate[] {
  if (Array.isArray(object)) return object.flatMap((item, i) => objectsIn(item, [...path, i], document, implied));
  if (!isObject(object)) return [];
  const written = typeof object.kind === "string" ? object.kind.trim() : implied;
  // The items of a DeploymentList carry no kind of their own.
  const list = /^(.*)lists?$/i.exec(written);
  if (list && Array.isArray(object.items)) return objectsIn(object.items, [...path, "items"], document, list[1]);
  const kind = [...TEMPLATE_PATHS.keys()].find((name) => new RegExp(`^${name}s?$`, "i").test(written)) ?? written;
  return [{ kind, object, path, document }];
}

const isReference = ({ object }: Candidate) =>
  at(object, ["spec", "workloadRef"]) !== undefined && at(object, [...IN_SPEC, "spec"]) === undefined;

const isWorkload = (candidate: Candidate) =>
  TEMPLATE_PATHS.has(candidate.kind)
    ? !isReference(candidate)
    : candidate.kind !== "" && at(candidate.object, [...IN_SPEC, "spec", "containers"]) !== undefined;

function titleOf({ kind, object }: Candidate): string {
  const name = at(object, ["metadata", "name"]);
  return `${kind || "an object with no kind"}${typeof name === "string" ? `/${name}` : ""}`;
}

const titles = (candidates: Candidate[]) =>
  candidates.slice(0, 10).map(titleOf).join(", ") + (candidates.length > 10 ? " and more" : "");

function choose(objects: Candidate[], name: string | undefined): Candidate {
  const workloads = objects.filter(isWorkload);
  const isNamed = (workload: Candidate) => `/${titleOf(workload)}`.toLowerCase().endsWith(`/${name?.toLowerCase()}`);
  const [chosen, ...others] = name === undefined ? workloads : workloads.filter(isNamed);
  if (chosen && others.length === 0) return chosen;

  if (workloads.length > 0) {
    const cause = chosen ? "The manifest holds several workloads" : `The manifest has no workload "${name}"`;
    throw invalidManifest(`${cause}. Choose one with ?name=KIND/NAME: ${titles(workloads)}.`);
  }
  if (objects.some(isReference)) {
    throw invalidManifest("The Rollout takes its pods from spec.workloadRef. Send the workload that it refers to.");
  }
  const found = objects.length > 0 ? `only ${titles(objects)}` : "no Kubernetes object";
  throw invalidManifest(
    `The manifest holds ${found}. Send a Pod, or a workload such as a Deployment, as YAML or JSON.`,
  );
}

function templateOf({ kind, object, path, document }: Candidate, namespace: string): Template {
  const refuse: Refuse = (field, cause) =>
    invalidManifest(`Line ${document.positionOf([...path, ...field]).line}: ${z.core.toDotPath(field)} ${cause}`);
  const read = <T>(schema: z.ZodType<T>, field: ManifestPath) => parseAs(schema, at(object, field), field, refuse);

  const templatePath = TEMPLATE_PATHS.get(kind) ?? IN_SPEC;
  const { metadata: podMetadata, spec } = read(PodTemplate, templatePath);
  const [fault] = podSpecFaults(spec);
  if (fault) throw refuse([...templatePath, "spec", ...fault[0]], fault[1]);

  const metadata = read(Metadata, ["metadata"]);
  const { replicas, volumeClaimTemplates = [] } = (kind === "Pod" ? undefined : read(WorkloadSpec, ["spec"])) ?? {};
  if (replicas !== undefined && replicas < 0) throw refuse(["spec", "replicas"], "must not be negative.");
  return {
    kind,
    namespace: metadata?.namespace || namespace,
    name: metadata?.name,
    replicas,
    labels: podMetadata?.labels ?? {},
    spec: {
      ...spec,
      // In a pod that was read from a cluster, the node is the scheduler's choice and not the author's.
      nodeName: kind === "Pod" && metadata?.uid ? undefined : spec.nodeName,
      volumes: [...(spec.volumes ?? []), ...volumeClaimTemplates.map(() => ({ persistentVolumeClaim: {} }))],
    },
  };
}
