import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { groupOf } from "../../../shared/kubernetes/object.ts";
import { sortBy } from "../../../shared/lib/collections.ts";
import { kindKey } from "../../../shared/resources/kind.ts";
import { type Manifest, timestamp } from "./manifest.ts";

export interface StoredChange {
  revision: number;
  kind: string;
  before?: Manifest;
  after?: Manifest;
}

const HISTORY = 20_000;

export const keyOf = ({ metadata }: Pick<Manifest, "metadata">): string =>
  metadata.namespace ? `${metadata.namespace}/${metadata.name}` : metadata.name;

const kindOf = ({ apiVersion, kind }: Manifest) => kindKey({ group: groupOf(apiVersion), kind });

/** Stands in for etcd. It holds the objects, one revision counter for all kinds, and a bounded history. */
export class ObjectStore {
  readonly listeners = new Set<(change: StoredChange) => void>();
  /** The oldest revision that can still be read or watched from. */
  oldest: number;
  private history: StoredChange[] = [];
  private readonly objects = new Map<string, Map<string, Manifest>>();
  private readonly snapshots = new Map<string, { revision: number; items: Manifest[] }>();

  constructor(public revision: number) {
    this.oldest = revision;
  }

  get(kind: string, key: string): Manifest | undefined {
    return this.objects.get(kind)?.get(key);
  }

  put(manifest: Manifest): void {
    const kind = kindOf(manifest);
    const { uid } = manifest.metadata;
    if (uid && uid !== this.get(kind, keyOf(manifest))?.metadata.uid) this.delete(manifest);

    const before = this.get(kind, keyOf(manifest));
    const after: Manifest = JSON.parse(JSON.stringify(manifest));
    after.metadata.uid ??= before?.metadata.uid ?? randomUUID();
    after.metadata.creationTimestamp ??= before?.metadata.creationTimestamp ?? timestamp(Date.now());
    after.metadata.resourceVersion = before?.metadata.resourceVersion;
    if (isDeepStrictEqual(before, after)) return;

    after.metadata.resourceVersion = String(this.revision + 1);
    this.objects.set(kind, (this.objects.get(kind) ?? new Map()).set(keyOf(after), after));
    this.record({ kind, before, after });
  }

  delete(manifest: Manifest): void {
    const kind = kindOf(manifest);
    const before = this.get(kind, keyOf(manifest));
    if (this.objects.get(kind)?.delete(keyOf(manifest))) this.record({ kind, before });
  }

  compact(): void {
    this.history = [];
    this.oldest = ++this.revision;
  }

  changesSince(kind: string, revision: number): StoredChange[] {
    const start = this.history.findLastIndex((change) => change.revision <= revision) + 1;
    return this.history.slice(start).filter((change) => change.kind === kind);
  }

  /** A kind's objects as they were at a revision, in key order. */
  snapshot(kind: string, revision = this.revision): Manifest[] {
    const cached = this.snapshots.get(kind);
    if (cached?.revision === revision) return cached.items;

    const objects = new Map(this.objects.get(kind));
    for (const { before, after } of this.changesSince(kind, revision).reverse()) {
      if (before) objects.set(keyOf(before), before);
      else if (after) objects.delete(keyOf(after));
    }
    const items = sortBy(objects, ([key]) => key).map(([, object]) => object);
    this.snapshots.set(kind, { revision, items });
    return items;
  }

  private record(difference: Omit<StoredChange, "revision">): void {
    const change = { ...difference, revision: ++this.revision };
    if (this.history.length >= HISTORY) this.oldest = this.history.splice(0, HISTORY / 2).at(-1)?.revision ?? 0;
    this.history.push(change);
    for (const listener of this.listeners) listener(change);
  }
}
