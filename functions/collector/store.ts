import type { ResourceRef } from "../../shared/kubernetes/object.ts";
import type { KindCoverage } from "../../shared/resources/inventory.ts";
import type { ResourceRecord } from "../../shared/resources/kind.ts";
import type { ClusterReport } from "../../shared/status/observations.ts";
import { getLong, putLong } from "../long-values.ts";
import { decodeChunk, encodeChunks, NodeNames } from "./chunks.ts";

export const STORE_SCHEMA = `
  CREATE TABLE chunks (kind TEXT NOT NULL, first TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (kind, first));
`;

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

/** One cluster's records and cursors. All of it can be restored by listing the cluster again. */
export class RecordStore {
  private readonly decoded = new Map<string, Map<string, ResourceRecord[]>>();

  constructor(private readonly storage: DurableObjectStorage) {}

  state(): CollectorState {
    return getLong<CollectorState>(this.storage.kv, "state") ?? { kinds: {} };
  }

  records(kind: string): ResourceRecord[] {
    const query = "SELECT first, body FROM chunks WHERE kind = ? ORDER BY first";
    const rows = this.storage.sql.exec<{ first: string; body: string }>(query, kind);
    const nodeNames = new NodeNames();
    const chunks = new Map(Array.from(rows, ({ first, body }) => [first, decodeChunk(body, nodeNames)]));
    this.decoded.set(kind, chunks);
    const records: ResourceRecord[] = [];
    return records.concat(...chunks.values());
  }

  /** Decodes one chunk at a time, and keeps none. */
  *stream(kind: string): Generator<ResourceRecord> {
    const rows = this.storage.sql.exec<{ body: string }>("SELECT body FROM chunks WHERE kind = ? ORDER BY first", kind);
    for (const { body } of rows) yield* decodeChunk(body);
  }

  /** Call it in a transaction: records and their cursor must be committed together. */
  save(state: CollectorState, changed: ReadonlyMap<string, readonly ResourceRecord[]>): void {
    for (const [kind, records] of changed) this.replace(kind, records);
    putLong(this.storage.kv, "state", state);
  }

  private replace(kind: string, records: readonly ResourceRecord[]): void {
    const { sql } = this.storage;
    const kept: string[] = [];
    for (const { first, body } of encodeChunks(records, this.decoded.get(kind))) {
      kept.push(first);
      if (body === undefined) continue;
      sql.exec(
        "INSERT INTO chunks VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body WHERE body != excluded.body",
        kind,
        first,
        body,
      );
    }
    sql.exec(
      "DELETE FROM chunks WHERE kind = ? AND first NOT IN (SELECT value FROM json_each(?))",
      kind,
      JSON.stringify(kept),
    );
  }
}
