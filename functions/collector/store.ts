import { version as release } from "../../package.json";
import type { ResourceRef } from "../../shared/kubernetes/object.ts";
import { sortBy, sumBy } from "../../shared/lib/collections.ts";
import type { Change, KindCoverage, RecordSource, SummaryInputs } from "../../shared/resources/inventory.ts";
import { type Kind, kindKey } from "../../shared/resources/kind.ts";
import type { ClusterReport } from "../../shared/status/observations.ts";
import { getLong, putLong } from "../long-values.ts";
import { appendToLog, editsIn, lineOf, type RecordEdit, readLog, recordIn } from "./change-log.ts";
import { type EncodedChunk, spanAt } from "./chunks.ts";
import { type ChunkRef, KindRecords, type ReadCache, type RecordStorage } from "./kind-records.ts";
import { ListWriter } from "./list-writer.ts";

/** The log is merged into the chunks once it is half their size, or has this many characters. */
const LONGEST_LOG = 6_000_000;
/** With fewer characters to read than this, a summary is not worth a row on each refresh that changes it. */
const COSTLY_SUMMARY = 10_000_000;

export interface KindState extends KindCoverage {
  /** The resourceVersion up to which the stored records are current. */
  cursor?: string;
  listedAt?: number;
  /** A kind that is too large is left alone until then. */
  retryAt?: number;
}

export interface CollectorState {
  /** The cluster and the release that the cursors belong to. When either changes, everything is listed again. */
  identity?: string;
  groups?: string[];
  kinds: Record<string, KindState>;
  report?: ClusterReport;
  /** The last refresh failed because the API server was still starting. */
  starting?: boolean;
  /** The workloads that GitOps objects on other clusters put on this one, as the Journal last said. */
  managed?: ResourceRef[];
}

/** Which rows hold the records. It is stored in one value with the cursors, and any other row is left over. */
interface Layout {
  /** Counts commits. A kind has the number of the last one that changed it. */
  revision: number;
  kinds: Record<string, { revision: number; chunks: readonly ChunkRef[]; logFrom?: number }>;
  log: { lines: number; size: number };
  /** By name: what each stored summary was computed from. */
  summaries: Record<string, string>;
}

const emptyLayout = (): Layout => ({ revision: 0, kinds: {}, log: { lines: 0, size: 0 }, summaries: {} });

/** Collectors share an isolate's memory, so only the store that was read last keeps anything. */
let cache: { owner: RecordStore; log?: string[]; reads: WeakMap<KindRecords, ReadCache> } | undefined;

/** One cluster's records and cursors. All of it can be restored by listing the cluster again. */
export class RecordStore implements RecordStorage {
  /** As it was when the store was opened. */
  readonly state: CollectorState;
  private readonly sql: SqlStorage;
  private readonly layout: Layout;
  private readonly current = new Map<string, KindRecords>();
  private readonly changed = new Set<string>();
  private readonly newSummaries = new Map<string, { source: string; value: object }>();

  constructor(
    private readonly storage: Pick<DurableObjectStorage, "sql" | "kv">,
    private readonly kinds: readonly Kind[],
  ) {
    const stored = getLong<CollectorState & { layout?: Layout }>(storage.kv, "state");
    const { layout = emptyLayout(), ...state } = stored ?? { kinds: {} };
    [this.sql, this.layout, this.state] = [storage.sql, layout, state];
  }

  records(kind: Kind): KindRecords {
    let records = this.current.get(kindKey(kind));
    if (!records) {
      const { chunks, logFrom } = this.layout.kinds[kindKey(kind)] ?? {};
      records = new KindRecords(this, kind, chunks, logFrom);
      this.current.set(kindKey(kind), records);
    }
    return records;
  }

  /** Stays valid across a commit, which may move the records to other rows. */
  source(kind: Kind): RecordSource {
    return {
      scan: (from) => this.records(kind).scan(from),
      marked: (mark) => this.records(kind).marked(mark),
      get: (key) => this.records(kind).get(key),
    };
  }

  newList(kind: Kind): ListWriter {
    const { chunks = [] } = this.layout.kinds[kindKey(kind)] ?? {};
    return new ListWriter(this, kind, (chunk) => {
      const old = chunks[spanAt(chunks, chunk.first)];
      const isSame = old?.id !== undefined && old.size === chunk.body.length && this.bodyOf(old.id) === chunk.body;
      return isSame ? old : this.write(kind, chunk);
    });
  }

  /** Reads see these records at once, and the next `save` commits them. */
  replace(records: KindRecords): void {
    this.current.set(kindKey(records.kind), records);
    if (!records.kind.ephemeral) this.changed.add(kindKey(records.kind));
  }

  /** The stored summary if its kinds have not changed since. Otherwise a newer one, which the next `save` may store. */
  summary<T extends object>({ name, kinds, key, update }: SummaryInputs<T>, compute: () => T): T {
    const { layout, changed } = this;
    const committed = (kind: Kind) => layout.kinds[kindKey(kind)];
    const sourceOf = (revisionOf: (kind: Kind) => number | undefined) =>
      JSON.stringify([release, key, kinds.map(revisionOf)]);
    const source = sourceOf((kind) => (changed.has(kindKey(kind)) ? layout.revision + 1 : committed(kind)?.revision));
    const storedFrom = (wanted: string) =>
      layout.summaries[name] === wanted ? getLong<T>(this.storage.kv, `summary/${name}`) : undefined;
    const stored = storedFrom(source);
    if (stored) return stored;

    const records = kinds.map((kind) => this.records(kind));
    const wereWatched = records.every(({ kind, chunks }) => chunks === committed(kind)?.chunks);
    const earlier = update && wereWatched && storedFrom(sourceOf((kind) => committed(kind)?.revision));
    const value = earlier ? update(earlier, this.uncommitted(records)) : compute();
    const isBusy = records.some(({ pending }) => pending.length > 0);
    if (!isBusy || sumBy(records, sizeOf) > COSTLY_SUMMARY) this.newSummaries.set(name, { source, value });
    return value;
  }

  private *uncommitted(all: readonly KindRecords[]): Generator<Change> {
    for (const { kind, chunks, logFrom, pending } of all) {
      const committed = new KindRecords(this, kind, chunks, logFrom);
      const latest = new Map(pending.map((edit) => [edit.key, edit]));
      for (const [key, edit] of sortBy(latest, ([key]) => key))
        yield { before: committed.get(key), after: recordIn(edit) };
    }
  }

  /** Call it in a transaction: records and their cursor must be committed together. */
  save(state: CollectorState): void {
    const { layout } = this;
    layout.revision++;
    for (const key of Object.keys(layout.kinds)) if (!state.kinds[key]) delete layout.kinds[key];
    if (this.changed.size > 0) this.saveRecords();
    if (layout.log.lines > 0 && Object.values(layout.kinds).every(({ logFrom }) => logFrom === undefined)) {
      this.sql.exec("DELETE FROM change_log");
      layout.log = { lines: 0, size: 0 };
    }
    const used = Object.values(layout.kinds).flatMap(({ chunks }) => chunks.map(({ id }) => id));
    this.sql.exec("DELETE FROM chunks WHERE id NOT IN (SELECT value FROM json_each(?))", JSON.stringify(used));

    for (const [name, { source, value }] of this.newSummaries) {
      putLong(this.storage.kv, `summary/${name}`, value);
      layout.summaries[name] = source;
    }
    putLong(this.storage.kv, "state", { ...state, layout });
    this.changed.clear();
    this.newSummaries.clear();
    this.current.clear();
  }

  private saveRecords(): void {
    const { layout, changed } = this;
    const all = this.kinds.filter((kind) => !kind.ephemeral).map((kind) => this.records(kind));
    const lines = all.flatMap(({ kind, pending }) => pending.map((edit) => lineOf(kindKey(kind), edit)));
    const size = layout.log.size + sumBy(lines, ({ length }) => length);
    const shouldMerge = size > Math.min(LONGEST_LOG, sumBy(all, sizeOf) / 2);

    for (const each of all) {
      const { kind } = each;
      const before = layout.kinds[kindKey(kind)];
      const records = shouldMerge ? each.merged((chunk, old) => this.write(kind, chunk, old?.id)) : each;
      const logFrom = records.logFrom ?? (records.pending.length > 0 ? layout.log.lines : undefined);
      // A kind's only chunk can take the row of an old one, which nothing else refers to.
      const row = records.chunks.length === 1 ? before?.chunks[0]?.id : undefined;
      const chunks = records.chunks.map(({ body, ...ref }) =>
        body === undefined ? ref : this.write(kind, { ...ref, body }, row),
      );
      const revision = changed.has(kindKey(kind)) ? layout.revision : before?.revision;
      if (revision !== undefined) layout.kinds[kindKey(kind)] = { revision, chunks, logFrom };
    }

    if (shouldMerge) {
      this.release();
      return;
    }
    appendToLog(this.sql, lines);
    layout.log = { lines: layout.log.lines + lines.length, size };
    if (cache?.owner === this) cache.log = cache.log?.concat(lines.map((line) => line.slice(0, -1)));
  }

  /** Into the row `id`, or into a new one. */
  private write(kind: Kind, { first, marks, body }: EncodedChunk, id?: number): ChunkRef {
    const ref = { first, marks, size: body.length };
    if (id === undefined) {
      const insert = "INSERT INTO chunks (kind, body) VALUES (?, ?) RETURNING id";
      return { ...ref, ...this.sql.exec<{ id: number }>(insert, kindKey(kind), body).one() };
    }
    this.sql.exec("UPDATE chunks SET body = ?1 WHERE id = ?2 AND body != ?1", body, id);
    return { ...ref, id };
  }

  bodyOf(id: number): string {
    return this.sql.exec<{ body: string }>("SELECT body FROM chunks WHERE id = ?", id).one().body;
  }

  logged(kind: Kind, from: number): RecordEdit[] {
    const own = this.ownCache();
    own.log ??= readLog(this.sql);
    return editsIn(own.log.slice(from), kindKey(kind));
  }

  cacheOf(records: KindRecords): ReadCache {
    const { reads } = this.ownCache();
    let found = reads.get(records);
    if (!found) {
      found = {};
      reads.set(records, found);
    }
    return found;
  }

  /** Drops what was kept in memory to make reads faster. */
  release(): void {
    if (cache?.owner === this) cache = undefined;
  }

  private ownCache() {
    if (cache?.owner !== this) cache = { owner: this, reads: new WeakMap() };
    return cache;
  }
}

const sizeOf = ({ chunks }: KindRecords) => sumBy(chunks, ({ size }) => size);
