import * as z from "zod";
import { type Kind, kindKey, type ResourceRecord } from "./kind.ts";

/** How well one kind was read on the latest refresh. */
export const KindCoverage = z.object({
  /** `absent`: the cluster does not serve it. `syncing`: not read yet. */
  state: z.enum(["available", "denied", "absent", "error", "syncing"]),
  version: z.string().optional(),
  /** When its records were last known to be current, in milliseconds since the epoch. */
  asOf: z.number().optional(),
  count: z.number().optional(),
  /** Objects left out because they were malformed. */
  skipped: z.number().optional(),
  /** The first of those, as `namespace/name`. */
  malformed: z.array(z.string()).optional(),
  error: z.string().optional(),
});
export type KindCoverage = z.infer<typeof KindCoverage>;

/** The `error` of a kind that counts as denied because its cluster has `namespaces`. A wider role would not help. */
export const OUTSIDE_NAMESPACES = "Only the cluster's configured namespaces are read.";

/** What is known of one cluster. */
export interface Inventory {
  readonly kinds: readonly Kind[];
  /** Every API group that the cluster serves, read or not. */
  readonly servedGroups?: readonly string[];
  coverage(kind: Kind): KindCoverage;
  /** Sorted by namespace and name. After a failed refresh this is the last complete list, so check `coverage` first. */
  list<R extends ResourceRecord>(kind: Kind<R>): readonly R[];
  /** The records of `list`, for one pass. Unless they are loaded already, only a part of them is in memory at a time. */
  stream<R extends ResourceRecord>(kind: Kind<R>): Iterable<R>;
  get<R extends ResourceRecord>(kind: Kind<R>, name: string, namespace?: string): R | undefined;
}

/** One change to an object. A creation has no `before`, and a deletion has no `after`. */
export interface Change<R extends ResourceRecord = ResourceRecord> {
  before?: R;
  after?: R;
}

/** What a refresh saw happen, in order. Of a kind that is not journaled, only what was watched is known. */
export interface Changes {
  of<R extends ResourceRecord>(kind: Kind<R>): readonly Change<R>[];
  /** `initial`: the first read. `relisted`: only the net difference is known, so steps may be missing. */
  continuity(kind: Kind): "initial" | "relisted" | "watched" | "unread";
}

export const recordKey = ({ namespace = "", name }: Pick<ResourceRecord, "namespace" | "name">): string =>
  `${namespace}/${name}`;

/** Loads each kind on first use, so that an answer pays only for the kinds that it reads. */
export function createInventory(
  kinds: readonly Kind[],
  coverage: (kind: Kind) => KindCoverage,
  load: (kind: Kind) => readonly ResourceRecord[],
  read?: (kind: Kind) => Iterable<ResourceRecord>,
): Inventory {
  const loaded = new Map<string, readonly ResourceRecord[]>();

  function list<R extends ResourceRecord>(kind: Kind<R>) {
    const records = loaded.get(kindKey(kind)) ?? load(kind);
    loaded.set(kindKey(kind), records);
    // Whatever is stored under a kind was made by that kind's `read`.
    return records as readonly R[];
  }

  return {
    kinds,
    coverage,
    list,
    stream: <R extends ResourceRecord>(kind: Kind<R>) =>
      read && !loaded.has(kindKey(kind)) ? (read(kind) as Iterable<R>) : list(kind),
    get: (kind, name, namespace) => findRecord(list(kind), recordKey({ namespace, name })),
  };
}

export function findRecord<R extends ResourceRecord>(sorted: readonly R[], key: string): R | undefined {
  const record = sorted[positionOf(sorted, key)];
  return record && recordKey(record) === key ? record : undefined;
}

/** Where the record with this key is, or would be. */
export function positionOf(sorted: readonly ResourceRecord[], key: string): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const record = sorted[middle];
    if (record && recordKey(record) < key) low = middle + 1;
    else high = middle;
  }
  return low;
}
