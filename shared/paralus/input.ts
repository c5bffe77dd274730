import * as z from "zod";
import { TextMap } from "../config/values.ts";
import { isObject } from "../lib/collections.ts";
import { describeIssues, invalidRequest } from "../lib/errors.ts";
import { readYaml, YamlError } from "../lib/yaml.ts";
import { isReserved } from "./cluster.ts";

const Name = z
  .string("is required.")
  .toLowerCase()
  .regex(
    /^[a-z][a-z\d-]{0,62}$/,
    "must start with a letter, hold only letters, digits and hyphens, and be at most 63 long.",
  );

const text = z.string().max(1000).optional();

/** A manifest saved from Paralus also holds what the server filled in. That is accepted, and not passed on. */
const serverOwned = z.unknown().optional().describe("Set by Paralus, and ignored here.");

const Metadata = z.strictObject({
  name: Name,
  project: text,
  displayName: text,
  description: text,
  labels: TextMap.optional(),
  annotations: TextMap.optional(),
  id: serverOwned,
  organization: serverOwned,
  partner: serverOwned,
  urlScope: serverOwned,
  createdAt: serverOwned,
  modifiedAt: serverOwned,
});

const Spec = z.strictObject(
  {
    clusterType: z
      .string()
      .regex(/^imported$/i, 'must be "imported", the only type that Paralus has.')
      .optional(),
    metro: z
      .looseObject({ name: text })
      .refine((metro) => metro.name ?? Object.keys(metro).length === 0, "needs the name of a location in Paralus.")
      .optional(),
    overrideSelector: text,
    shareMode: z.enum(["ClusterShareModeNotSet", "ALL", "CUSTOM"]).optional(),
    params: z
      .strictObject({
        environmentProvider: text,
        kubernetesProvider: text,
        provisionEnvironment: text,
        provisionPackageType: text,
        provisionType: text,
        state: text,
      })
      .optional(),
    proxyConfig: z
      .record(z.string(), z.unknown())
      .refine(
        (proxy) => !Object.values(proxy).some(Boolean),
        "does not pass through Fleetlamp. Leave it out, and set it in Paralus.",
      )
      .optional(),
    clusterData: serverOwned,
  },
  { error: ({ input }) => (input === undefined ? "is required. The least is { clusterType: imported }." : undefined) },
);

export const ClusterManifest = z.strictObject({
  apiVersion: text,
  kind: z.literal("Cluster").optional(),
  metadata: Metadata,
  spec: Spec,
  status: serverOwned,
});
export type ClusterManifest = z.infer<typeof ClusterManifest>;

export const ClusterChange = ClusterManifest.extend({
  metadata: Metadata.partial().optional(),
  spec: Spec.optional(),
}).refine(({ metadata, spec }) => metadata ?? spec, "Give metadata or spec, with the fields to change.");
export type ClusterChange = z.infer<typeof ClusterChange>;

/** One manifest, in YAML or in JSON, which is YAML too. A key without a value counts as left out. */
export function readParalusManifest<T>(body: string | Uint8Array, schema: z.ZodType<T>): T {
  const documents = parseDocuments(body).filter((document) => document !== null);
  if (documents.length !== 1)
    throw invalidRequest(`Send one Cluster manifest, in JSON or YAML. The body holds ${documents.length}.`);
  const { success, data, error } = schema.safeParse(documents[0]);
  if (!success) throw invalidRequest(describeIssues(error));
  return data;
}

function parseDocuments(body: string | Uint8Array): unknown[] {
  // Nearly every field is text, and `version: 1.30` must not become "1.3".
  const unquoted = (text: string, value: unknown) => (typeof value === "number" ? text : value);
  try {
    return Array.from(readYaml(body, { unquoted, maxTokens: 50_000, maxValues: 100_000 }), ({ value, ambiguities }) => {
      if (ambiguities[0]) throw new YamlError(ambiguities[0]);
      return withoutEmptyKeys(value);
    });
  } catch (error) {
    throw error instanceof YamlError ? invalidRequest(`The body is neither JSON nor YAML. ${error.message}`) : error;
  }
}

function withoutEmptyKeys(value: unknown): unknown {
  if (!isObject(value)) return value;
  const filled = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(filled.map(([key, item]) => [key, withoutEmptyKeys(item)]));
}

const fieldsOf = (value: unknown) => (isObject(value) ? value : {});

const given = (fields: object) => Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

/**
 * The body of a write: the change merged into the stored cluster, if there is one. Paralus replaces all labels and
 * annotations on a write. It builds the bootstrap manifest from the ones that it set itself, so those are sent back.
 */
export function applyChange(stored: unknown, change: ClusterChange, place: { project: string; name: string }) {
  const { metadata, spec } = fieldsOf(stored);
  const held = { metadata: fieldsOf(metadata), spec: fieldsOf(spec) };
  const { displayName, description, labels, annotations } = change.metadata ?? {};
  const { metro, overrideSelector, shareMode, params } = change.spec ?? {};
  checkPlace(change, place);
  checkReserved("labels", labels, held.metadata);
  checkReserved("annotations", annotations, held.metadata);

  const reserved = Object.entries(fieldsOf(held.metadata.labels)).filter(([key]) => isReserved(key));
  return {
    apiVersion: "infra.k8smgmt.io/v3",
    kind: "Cluster",
    metadata: {
      ...held.metadata,
      ...place,
      ...given({ displayName, description }),
      ...(labels && { labels: { ...labels, ...Object.fromEntries(reserved) } }),
      // Annotations are merged. Fleetlamp never serves them, so a caller could not send back the ones to keep.
      ...(annotations && { annotations: { ...fieldsOf(held.metadata.annotations), ...annotations } }),
    },
    spec: {
      // The swagger's default, "Imported", is refused by the server.
      clusterType: "imported",
      ...held.spec,
      ...given({ overrideSelector, shareMode }),
      ...(metro?.name && metro.name !== fieldsOf(held.spec.metro).name && { metro: { name: metro.name } }),
      ...(params && { params: { ...fieldsOf(held.spec.params), ...params } }),
    },
  };
}

function checkPlace({ metadata = {} }: ClusterChange, place: { project: string; name: string }): void {
  for (const field of ["project", "name"] as const) {
    const wanted = metadata[field];
    if (wanted && wanted !== place[field]) {
      throw invalidRequest(
        `metadata.${field} is "${wanted}", but the path says "${place[field]}". Make them the same.`,
      );
    }
  }
}

function checkReserved(field: string, wanted: Record<string, string> | undefined, held: Record<string, unknown>) {
  for (const [key, value] of Object.entries(wanted ?? {})) {
    if (isReserved(key) && value !== fieldsOf(held[field])[key]) {
      throw invalidRequest(`metadata.${field}: "${key}" is reserved for Paralus. Leave it out.`);
    }
  }
}
