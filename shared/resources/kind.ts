import * as z from "zod";
import { groupOf, type Metadata, type ResourceRef } from "../kubernetes/object.ts";
import type { Labels } from "../kubernetes/selectors.ts";
import { isObject } from "../lib/collections.ts";
import { parseTime } from "../lib/time.ts";
import { progressing, type Verdict } from "./health.ts";
import type { Inventory } from "./inventory.ts";

/** The fields that are kept of every object. Records share their equal parts in memory, so never modify one. */
export interface ResourceRecord {
  name: string;
  namespace?: string;
  uid?: string;
  generation?: number;
  createdAt?: number;
  deletedAt?: number;
  /** Argo CD keeps a deleted hook until its sync has read the outcome. */
  heldAsHook?: true;
  labels?: Labels;
  /** The controller, or else the first owner. */
  owner?: { group: string; kind: string; name: string; uid?: string; controller: boolean };
  /** The component that the object's annotations ask to be part of. */
  joins?: { component: string; group?: string; description?: string };
}

export interface Replicas {
  desired: number;
  available: number;
  /** Set while a rollout runs: how many replicas its strategy may take away. */
  maxUnavailable?: number;
}

/** The workloads that a GitOps object puts on a cluster, which may not be its own. */
export interface Managed {
  destination: { name?: string; server?: string };
  workloads: ResourceRef[];
}

interface Coordinates {
  group: string;
  kind: string;
  plural: string;
  /** In order of preference. Empty takes whichever the cluster serves. */
  versions: readonly string[];
  namespaced: boolean;
  /** Listed in full on each refresh, because it cannot be watched. */
  polled?: boolean;
  /** Never stored, because it is of no use after the refresh that read it. */
  ephemeral?: boolean;
  /** Reads this one object, so that the role needs no access to its neighbours. Implies `polled`. */
  only?: { namespace: string; name: string };
  fieldSelector?: string;
  /** How many objects to ask for at a time, for a kind whose objects are large. */
  pageSize?: number;
  /** The most objects that are read, for a kind whose records are all in memory together. */
  most?: number;
  /** A refresh reports each change, and not just the final state. */
  journaled?: boolean;
  /** Read only to compute other answers. It is not listed as a resource, and cannot be a target. */
  internal?: boolean;
}

interface Rules<R> {
  health(record: R): Verdict;
  /** Served to operators, so it never holds an environment value or inline Helm values. */
  detail(record: R, inventory: Inventory, now: number): object;
  replicas?(record: R): Replicas;
  manages?(record: R): Managed;
}

export interface Kind<R extends ResourceRecord = ResourceRecord> extends Coordinates, Rules<R> {
  /** Undefined for a malformed object. List items carry no `apiVersion`, so the version comes beside them. */
  read(object: unknown, version?: string): R | undefined;
  /** Makes `read` faster, by generating code for the schema. That takes up to 40 ms. */
  compile(): void;
}

export type RecordOf<K> = K extends Kind<infer R> ? R : never;

interface Definition<Wire, Fields> extends Coordinates, Rules<ResourceRecord & Fields> {
  /** Only the fields that are used. Unknown fields and enum values must pass. */
  schema: z.ZodType<Wire>;
  /** Must come before the rules in the definition, because their record type is inferred from it. */
  reduce(object: Wire, version: string | undefined): Fields;
}

export function defineKind<Wire extends { metadata: Metadata }, Fields extends object>({
  schema,
  reduce,
  ...definition
}: Definition<Wire, Fields>): Kind<ResourceRecord & Fields> {
  let parser = schema;
  return {
    ...definition,
    compile() {
      parser = z.compile(schema);
    },
    read(object, version) {
      // Go clients may write null for an absent field. That is rare, so nulls are removed only if a first parse fails.
      const wire = parser.safeParse(object).data ?? parser.safeParse(withoutNulls(object)).data;
      return wire && Object.assign(commonFields(wire.metadata), reduce(wire, version));
    },
  };
}

function commonFields(metadata: Metadata): ResourceRecord {
  const { name, namespace, uid, generation, labels, annotations = {}, ownerReferences = [] } = metadata;
  const owner = ownerReferences.find((reference) => reference.controller) ?? ownerReferences[0];
  const component = annotations["fleetlamp/component"];
  return {
    name,
    namespace,
    uid,
    generation,
    createdAt: parseTime(metadata.creationTimestamp),
    deletedAt: parseTime(metadata.deletionTimestamp),
    heldAsHook: metadata.finalizers?.includes("argocd.argoproj.io/hook-finalizer") || undefined,
    labels,
    owner: owner && {
      group: groupOf(owner.apiVersion),
      kind: owner.kind,
      name: owner.name,
      uid: owner.uid,
      controller: owner.controller === true,
    },
    joins: component
      ? { component, group: annotations["fleetlamp/group"], description: annotations["fleetlamp/description"] }
      : undefined,
  };
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map(withoutNulls);
  if (!isObject(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item)]));
}

export const kindKey = ({ group, kind }: { group: string; kind: string }): string => `${group}/${kind}`;

export const refOf = ({ group, kind }: Kind, { namespace, name }: ResourceRecord): ResourceRef => ({
  group,
  kind,
  namespace,
  name,
});

/** As in Argo CD, whatever is being deleted is progressing. */
export const healthOf = <R extends ResourceRecord>(kind: Kind<R>, record: R): Verdict =>
  record.deletedAt === undefined || record.heldAsHook ? kind.health(record) : progressing("Being deleted");
