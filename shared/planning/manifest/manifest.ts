import * as z from "zod";
import { unique } from "../../lib/collections.ts";
import type { YamlDocument } from "../../lib/yaml.ts";
import { type DeclaredDevices, declareDevices } from "../devices/declared.ts";
import type { ManifestNotes } from "../model.ts";
import { invalidManifest, readDocuments } from "./documents.ts";
import type { ManifestFault } from "./faults.ts";
import { type ManifestObject, objectsIn, valueAt } from "./objects.ts";
import { conform, scalarText } from "./schema.ts";
import { type Template, templateOf } from "./template.ts";

export const ManifestQuery = z.object({
  name: z.string().min(1).optional().describe("Chooses among several workloads: NAME or KIND/NAME."),
  namespace: z.string().min(1).optional().describe("For a manifest that names none. Otherwise `default`."),
  validate: z
    .enum(["true", "false"])
    .optional()
    .describe("With `false`, a field that is not in Fleetlamp's copy of the Kubernetes schema is only a warning."),
});
export type ManifestQuery = z.infer<typeof ManifestQuery>;

const MAX_NOTES = 20;
const MAX_WORKLOADS = 1000;

interface Workload {
  title: string;
  /** Or else the reason why its pod cannot be read. */
  template: Template | string;
}

/** Finds the one workload in a file as people save them. */
export function readManifest(source: string | Uint8Array, query: ManifestQuery = {}): Template & ManifestNotes {
  const { workloads, notes } = readAll(source, query);
  const { name } = query;
  const isNamed = ({ title }: Workload) => `/${title}`.toLowerCase().endsWith(`/${name?.toLowerCase()}`);
  const [chosen, ...others] = name === undefined ? workloads : workloads.filter(isNamed);
  if (chosen && others.length === 0) return { ...templateIn(chosen), ...notes };

  const cause = chosen ? "The manifest holds several workloads" : `The manifest has no workload "${name}"`;
  throw invalidManifest(`${cause}. Choose one with ?name=KIND/NAME: ${listOf(workloads.map(({ title }) => title))}.`);
}

/** Every workload in a file. */
export function readWorkloads(source: string, query: ManifestQuery): { templates: Template[] } & ManifestNotes {
  const { workloads, notes } = readAll(source, query);
  return { templates: workloads.map(templateIn), ...notes };
}

function templateIn({ template }: Workload): Template {
  if (typeof template === "string") throw invalidManifest(template);
  return template;
}

const titleOf = ({ kind, name }: ManifestObject) => `${kind || "an object with no kind"}${name ? `/${name}` : ""}`;

const listOf = (titles: string[]) => titles.slice(0, 10).join(", ") + (titles.length > 10 ? " and more" : "");

function readAll(source: string | Uint8Array, query: ManifestQuery) {
  const workloads: Workload[] = [];
  const notes: ManifestNotes = { refusals: [], warnings: [] };
  const others: string[] = [];
  const minReplicas = new Map<string, number>();
  const devices: DeclaredDevices = { classes: [], templates: [], claims: [] };
  let refersToWorkload = false;

  for (const document of readDocuments(source)) {
    for (const { line, path, message } of document.ambiguities) {
      // kubectl keeps the last of a repeated key, so two objects with no `---` between them would lose the first.
      const isJoined = path.length === 1 && (path[0] === "kind" || path[0] === "spec");
      if (isJoined)
        throw invalidManifest(`Line ${line}: ${path[0]?.toString()} is given twice. Is a --- line missing?`);
      if (notes.warnings.length < MAX_NOTES) notes.warnings.push(`Line ${line}: ${message}`);
    }
    for (const object of objectsIn(document.value)) {
      const template = readObject(object, document, query, notes);
      if (template) workloads.push({ title: titleOf(object), template });
      else others.push(titleOf(object));
      declareDevices(devices, object);
      if (typeof template === "object" && template.spec.resourceClaims?.length) template.devices = devices;
      if (workloads.length > MAX_WORKLOADS)
        throw invalidManifest(`The manifest holds over ${MAX_WORKLOADS} workloads.`);

      const field = (...path: string[]) => scalarText(valueAt(object.value, ["spec", ...path]));
      refersToWorkload ||= field("workloadRef", "name") !== undefined;
      if (object.kind === "HorizontalPodAutoscaler") {
        const namespace = scalarText(valueAt(object.value, ["metadata", "namespace"])) ?? "";
        const target = `${namespace}/${field("scaleTargetRef", "kind")}/${field("scaleTargetRef", "name")}`;
        minReplicas.set(target, Math.floor(Number(field("minReplicas"))) || 1);
      }
    }
  }
  if (workloads.length === 0) throw noWorkload(others, refersToWorkload);
  // A chart with an autoscaler usually leaves `replicas` out.
  for (const { title, template } of workloads) {
    if (typeof template === "string" || template.wanted === 0) continue;
    // An autoscaler that names no namespace is applied to that of its workload.
    const least = minReplicas.get(`${template.namespace}/${title}`) ?? minReplicas.get(`/${title}`) ?? 0;
    template.wanted = Math.max(template.wanted, least);
  }
  return { workloads, notes };
}

function noWorkload(others: string[], refersToWorkload: boolean): Error {
  if (refersToWorkload) {
    return invalidManifest("The Rollout takes its pods from spec.workloadRef. Send the workload that it refers to.");
  }
  const found = others.length > 0 ? `only ${listOf(others)}` : "no Kubernetes object";
  return invalidManifest(
    `The manifest holds ${found}. Send a Pod, or a workload such as a Deployment, as YAML or JSON.`,
  );
}

/** Checks any object, and adds its faults to `notes`. A workload gives its pod, or the reason why that is unreadable. */
function readObject(object: ManifestObject, document: YamlDocument, query: ManifestQuery, notes: ManifestNotes) {
  const { kind, type, value, templatePath, faults } = object;
  const describe = ({ path, message }: ManifestFault) =>
    `Line ${document.positionOf([...object.path, ...path]).line}: ${z.core.toDotPath(path)} ${message}`;
  // With a misspelt kind, a workload would be left out of the answer unnoticed.
  if (faults[0]?.severity === "unreadable") throw invalidManifest(describe(faults[0]));

  const template = templatePath && templateOf(object, templatePath, query.namespace ?? "default");
  if (type && !templatePath) conform(type, value, [], faults);

  // A custom kind may add fields of its own to a pod, as Knative does. A Rollout does not.
  const ignoresUnknown = query.validate === "false" || (!type && kind !== "Rollout");
  const isIgnored = ({ severity }: ManifestFault) => severity === "unknown_field" && ignoresUnknown;
  const isWarning = (fault: ManifestFault) => fault.severity === "warning" || isIgnored(fault);
  const add = (list: string[], found: ManifestFault[]) =>
    list.push(...unique(found.slice(0, MAX_NOTES - list.length).map(describe)));
  add(notes.warnings, faults.filter(isWarning));
  add(
    notes.refusals,
    faults.filter((fault) => !isWarning(fault)),
  );

  const fatal = faults.find((fault) => !isWarning(fault) && fault.severity !== "refused");
  if (templatePath && fatal) return describe(fatal);
  return template && faults.some(isIgnored) ? { ...template, hasUnknownFields: true as const } : template;
}
