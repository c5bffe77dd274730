import type { ResourceRef } from "../../kubernetes/object.ts";
import { sortBy } from "../../lib/collections.ts";
import { invalidRequest } from "../../lib/errors.ts";
import { decodeCursor, toPage } from "../../lib/paging.ts";
import { type Inventory, inNamespace, recordKey } from "../inventory.ts";
import { healthOf, type Kind, kindKey, type ResourceRecord, refOf } from "../kind.ts";
import { findKinds, KINDS } from "../registry.ts";
import { lacksPods, workloadCauseOf } from "./cause.ts";
import { freshnessOf, hasRecords, type InventoryReader, isServed, requireRecords } from "./freshness.ts";
import type { ResourceFilter, ResourceIndex, ResourcePage, ResourceQuery, ResourceSummary } from "./model.ts";

export interface Found {
  kind: Kind;
  record: ResourceRecord;
}

export function summarize({ kind, record }: Found, inventory: Inventory): ResourceSummary {
  const ref = refOf(kind, record);
  const { health, message } = healthOf(kind, record);
  const cause = lacksPods(kind, record) ? workloadCauseOf(ref, inventory) : undefined;
  if (!cause) return { ref, health, message };
  return { ref, health, message: message ? `${message.replace(/\.$/, "")}. ${cause.message}` : cause.message, cause };
}

/** An owner is in its dependent's namespace, unless it is cluster-scoped. A kind from the config may be either. */
function ownerOf({ owner, namespace }: ResourceRecord, inventory: Inventory): ResourceRef | undefined {
  if (!owner) return undefined;
  const { group, name } = owner;
  const kind = inventory.kinds.find((candidate) => kindKey(candidate) === kindKey(owner));
  const isClusterScoped = kind && (!kind.namespaced || (!KINDS.includes(kind) && inventory.get(kind, name)));
  return { group, kind: owner.kind, namespace: isClusterScoped ? undefined : namespace, name };
}

export const listable = (inventory: Inventory): Kind[] =>
  inventory.kinds.filter((kind) => !kind.internal && isServed(kind, inventory));

export function listResources(query: ResourceQuery, reader: InventoryReader): ResourcePage {
  const { items, ...rest } = select(query, reader);
  const describe = (found: Found) => ({
    ...summarize(found, reader.inventory),
    owner: ownerOf(found.record, reader.inventory),
    detail: { ...found.kind.detail(found.record, reader.inventory, reader.now) },
  });
  return { items: items.map(describe), ...rest };
}

/** Without details, so that thousands fit in one answer. */
export function indexResources(query: ResourceQuery, reader: InventoryReader): ResourceIndex {
  const { inventory } = reader;
  const { items, ...rest } = select(query, reader);
  const kinds = sortBy(listable(inventory), prefixOf)
    .filter((kind) => hasRecords(kind, inventory))
    .map((kind) => ({ group: kind.group, kind: kind.kind, count: inventory.coverage(kind).count }));
  return { items: items.map((found) => summarize(found, inventory)), ...rest, kinds };
}

/** The kinds with this name. Kinds that the cluster does not serve are left out, unless it serves none of them. */
export function kindsNamed(wanted: { group?: string; kind: string }, inventory: Inventory): Kind[] {
  const named = findKinds(inventory.kinds, wanted);
  if (named.length === 0) {
    const where = wanted.group === undefined ? "" : ` in the group "${wanted.group}"`;
    throw invalidRequest(
      `No kind "${wanted.kind}" is read${where}. To read a custom resource, name it under "resources" in the config.`,
    );
  }
  const served = named.filter((kind) => isServed(kind, inventory));
  return served.length > 0 ? served : named;
}

const prefixOf = ({ kind, group }: Kind) => `${kind}/${group}/`;
const keyOf = ({ kind, record }: Found) => prefixOf(kind) + recordKey(record);

function select({ limit, cursor, ...filter }: ResourceQuery, reader: InventoryReader) {
  const { inventory } = reader;
  const kinds = sortBy(kindsFor(filter, inventory), prefixOf);
  requireRecords(kinds, reader);

  const found: Found[] = [];
  for (const match of matches(kinds, filter, cursor ? decodeCursor(cursor) : "", inventory)) {
    if (found.push(match) > limit) break;
  }
  return { ...toPage(found, limit, keyOf), ...freshnessOf(kinds, reader) };
}

function kindsFor({ group, kind, namespace, exclude = "" }: ResourceFilter, inventory: Inventory): Kind[] {
  if (kind) return kindsNamed({ group, kind }, inventory);
  const excluded = exclude
    .split(",")
    .filter(Boolean)
    .flatMap((name) => kindsNamed({ kind: name.trim() }, inventory));
  return listable(inventory).filter(
    (one) => (group ?? one.group) === one.group && (one.namespaced || !namespace) && !excluded.includes(one),
  );
}

/** Yields the matches in key order, lazily, so that a page loads only the records that it needs. */
function* matches(kinds: Kind[], filter: ResourceFilter, after: string, inventory: Inventory): Generator<Found> {
  const { namespace, name, health } = filter;
  const search = filter.search?.toLowerCase();
  for (const kind of kinds) {
    const prefix = prefixOf(kind);
    const resumeAfter = after.startsWith(prefix) ? after.slice(prefix.length) : undefined;
    if (!hasRecords(kind, inventory) || (resumeAfter === undefined && prefix < after)) continue;
    for (const record of inNamespace(kind, namespace, inventory, resumeAfter)) {
      if ((name && record.name !== name) || (resumeAfter && recordKey(record) === resumeAfter)) continue;
      if (search && !recordKey(record).toLowerCase().includes(search)) continue;
      if (!health || healthOf(kind, record).health === health) yield { kind, record };
    }
  }
}
