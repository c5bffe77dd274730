import { nearest } from "../../config/suggest.ts";
import { groupOf } from "../../kubernetes/object.ts";
import { type ManifestFault, type ManifestPath, refused, unreadable } from "./faults.ts";
import { BUILT_IN_KINDS, isMapping, scalarText } from "./schema.ts";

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
  }),
);

/** One Kubernetes object in a document. */
export interface ManifestObject {
  kind: string;
  name?: string;
  value: Record<string, unknown>;
  /** Within its document. */
  path: ManifestPath;
  /** Its type in the schema. A custom kind has none. */
  type?: string;
  /** Where its pod is. Only a workload has one. */
  templatePath?: ManifestPath;
  faults: ManifestFault[];
}

export const valueAt = (value: unknown, path: ManifestPath): unknown =>
  path.reduce((parent, key) => (isMapping(parent) ? parent[key] : undefined), value) ?? undefined;

/** The objects in a document, which may be a list of them. */
export function objectsIn(value: unknown, path: ManifestPath = [], listed?: TypeMeta): ManifestObject[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => objectsIn(item, [...path, index], listed));
  if (!isMapping(value)) return [];
  const apiVersion = scalarText(value.apiVersion) ?? listed?.apiVersion ?? "";
  const written = scalarText(value.kind)?.trim() ?? listed?.kind ?? "";
  // The items of a DeploymentList carry no kind of their own.
  const [, item] = /^(.*)lists?$/i.exec(written) ?? [];
  if (item !== undefined && Array.isArray(value.items)) {
    return objectsIn(value.items, [...path, "items"], item ? { apiVersion, kind: item } : undefined);
  }
  const { kind, type, faults } = identify({ apiVersion, kind: written });
  const name = scalarText(valueAt(value, ["metadata", "name"]));
  const hasContainers = valueAt(value, [...IN_SPEC, "spec", "containers"]) !== undefined;
  const isRollout = kind === "Rollout" && valueAt(value, ["spec", "workloadRef"]) === undefined;
  const templatePath = type ? TEMPLATE_PATHS.get(kind) : hasContainers || isRollout ? IN_SPEC : undefined;
  if (!kind && templatePath) faults.unshift(unreadable(["kind"], "is missing."));
  return [{ kind, name, value, path, type, templatePath, faults }];
}

interface TypeMeta {
  apiVersion: string;
  kind: string;
}

/** Finds the built-in kind that is meant, even where it is not written as the API server needs it. */
function identify({ apiVersion, kind: written }: TypeMeta): Pick<ManifestObject, "kind" | "type" | "faults"> {
  const group = groupOf(apiVersion);
  // The group of a custom kind has a dot in it.
  const isCustom = group.includes(".") && !BUILT_IN_KINDS.some((known) => groupOf(known.apiVersion) === group);
  if (isCustom) return { kind: written, faults: [] };

  const named = BUILT_IN_KINDS.filter(
    ({ kind }) => kind.toLowerCase() === written.toLowerCase().replace(/(?<!s)s$/, ""),
  );
  const exact = BUILT_IN_KINDS.find((known) => known.kind === written && known.apiVersion === apiVersion);
  if (exact) return { ...exact, faults: [] };
  const workload = named.find(({ kind }) => TEMPLATE_PATHS.has(kind));
  if (workload) {
    const field = workload.kind === written ? "apiVersion" : "kind";
    return { ...workload, faults: [refused([field], `must be ${workload[field]}.`)] };
  }
  const meant = nearest(written, [...TEMPLATE_PATHS.keys()]);
  if (meant) return { kind: written, faults: [unreadable(["kind"], `is not a kind. Did you mean "${meant}"?`)] };
  if (!apiVersion) return { kind: written, faults: [refused(["apiVersion"], "is missing.")] };
  // Older and newer clusters serve other kinds and versions, so only a near miss is certain to be a mistake.
  const sameVersion = BUILT_IN_KINDS.filter((known) => known.apiVersion === apiVersion).map(({ kind }) => kind);
  const other = nearest(written, sameVersion);
  return { kind: written, faults: other ? [refused(["kind"], `is not a kind. Did you mean "${other}"?`)] : [] };
}
