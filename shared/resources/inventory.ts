import * as z from "zod";
import { type Kind, kindKey, type ResourceRecord } from "./kind.ts";
import { MARKS, type RecordMark } from "./marks.ts";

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
  /**
   * Sorted by namespace and name. After a failed refresh this is the last complete list, so check `coverage` first.
   * It stays in memory, so use `scan` for kinds whose number follows the number of workloads.
   */
  list<R extends ResourceRecord>(kind: Kind<R>): readonly R[];
  /** The records of `list` from a key on, with only a few in memory at a time. It reads only as far as it is asked. */
  scan<R extends ResourceRecord>(kind: Kind<R>, from?: string): Iterable<R>;
  /** The records of `list` that have a mark, found without reading the others. */
  marked<R extends ResourceRecord>(kind: Kind<R>, mark: RecordMark): Iterable<R>;
  /** Cheapest when keys are asked for in order. */
  get<R extends ResourceRecord>(kind: Kind<R>, name: string, namespace?: string): R | undefined;
  /** A JSON value that takes a pass over many records. It may be kept for as long as its inputs stay the same. */
  summary<T extends object>(inputs: SummaryInputs<T>, compute: () => T): T;
}

export interface SummaryInputs<T> {
  name: string;
  kinds: readonly Kind[];
  /** Stands for whatever else the summary depends on. */
  key?: string;
  /** Brings an earlier value up to date. It must give what computing it afresh would. */
  update?(earlier: T, changes: Iterable<Change>): T;
}

/** One kind's records, wherever they are kept. */
export interface RecordSource {
  scan(from: string): Iterable<ResourceRecord>;
  marked(mark: RecordMark): Iterable<ResourceRecord>;
  get(key: string): ResourceRecord | undefined;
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

/** The records of one namespace, or of all, optionally from a key on. */
export function* inNamespace<R extends ResourceRecord>(
  kind: Kind<R>,
  namespace: string | undefined,
  inventory: Inventory,
  from = "",
): Generator<R> {
  const start = namespace ? `${namespace}/` : "";
  for (const record of inventory.scan(kind, from > start ? from : start)) {
    if (namespace && record.namespace !== namespace) return;
    yield record;
  }
}

/** Opens each kind on first use, so that an answer pays only for the kinds that it reads. */
export function createInventory(
  kinds: readonly Kind[],
  coverage: (kind: Kind) => KindCoverage,
  open: (kind: Kind) => readonly ResourceRecord[] | RecordSource,
  keep: Inventory["summary"] = (_, compute) => compute(),
): Inventory {
  const sources = new Map<string, RecordSource>();
  const lists = new Map<string, readonly ResourceRecord[]>();
  const summaries = new Map<string, object>();

  function sourceOf(kind: Kind): RecordSource {
    const opened = sources.get(kindKey(kind)) ?? open(kind);
    const source = "scan" in opened ? opened : inMemory(kind, opened);
    sources.set(kindKey(kind), source);
    return source;
  }

  function list(kind: Kind) {
    const known = lists.get(kindKey(kind));
    if (known) return known;
    const records = [...sourceOf(kind).scan("")];
    lists.set(kindKey(kind), records);
    sources.set(kindKey(kind), inMemory(kind, records));
    return records;
  }

  // Whatever is stored under a kind was made by that kind's `read`, and a summary by the `compute` of its name.
  return {
    kinds,
    coverage,
    list: <R extends ResourceRecord>(kind: Kind<R>) => list(kind) as readonly R[],
    scan: <R extends ResourceRecord>(kind: Kind<R>, from = "") => sourceOf(kind).scan(from) as Iterable<R>,
    marked: <R extends ResourceRecord>(kind: Kind<R>, mark: RecordMark) => sourceOf(kind).marked(mark) as Iterable<R>,
    get: <R extends ResourceRecord>(kind: Kind<R>, name: string, namespace?: string) =>
      sourceOf(kind).get(recordKey({ namespace, name })) as R | undefined,
    summary<T extends object>(inputs: SummaryInputs<T>, compute: () => T) {
      const id = `${inputs.name} ${inputs.key}`;
      if (!summaries.has(id)) summaries.set(id, keep(inputs, compute));
      return summaries.get(id) as T;
    },
  };
}

const inMemory = (kind: Kind, sorted: readonly ResourceRecord[]): RecordSource => ({
  *scan(from) {
    for (let index = positionOf(sorted, from); index < sorted.length; index++) yield sorted[index] as ResourceRecord;
  },
  marked: (mark) => sorted.filter((record) => MARKS[mark](record, kind)),
  get: (key) => findRecord(sorted, key),
});

export function findRecord<R extends ResourceRecord>(sorted: readonly R[], key: string): R | undefined {
  const record = sorted[positionOf(sorted, key)];
  return record && recordKey(record) === key ? record : undefined;
}

/** Where the record with this key is, or would be. */
function positionOf(sorted: readonly ResourceRecord[], key: string): number {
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
