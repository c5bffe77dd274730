import type { Checkpoint } from "../../../shared/deployments/checkpoint.ts";
import type { FoldScope } from "./scope.ts";

// `cluster` is NULL for a scope of all clusters. The trigger also serves an import, which writes events directly.
export const CHECKPOINTS_SCHEMA = `
  CREATE TABLE deployment_checkpoints (subject TEXT NOT NULL, cluster TEXT, cut INTEGER NOT NULL, body TEXT NOT NULL) STRICT;
  CREATE INDEX deployment_checkpoints_by_scope ON deployment_checkpoints (subject, cluster, cut);
  CREATE TRIGGER deployment_event_before_cut AFTER INSERT ON deployment_events BEGIN
    DELETE FROM deployment_checkpoints
    WHERE subject = NEW.subject AND coalesce(cluster, NEW.cluster) = NEW.cluster AND cut > NEW.event ->> 'at';
  END;`;

/** A row holds 2 MB. */
export const fitsInARow = (text: string): boolean => new TextEncoder().encode(text).length <= 1_500_000;

/** Where the fold of each scope can go on from. They only save work, so no backup holds them. */
export class Checkpoints {
  constructor(private readonly sql: SqlStorage) {}

  get({ subject, cluster }: FoldScope): Checkpoint | undefined {
    const query = "SELECT body FROM deployment_checkpoints WHERE subject = ? AND cluster IS ?";
    const [row] = this.sql.exec<{ body: string }>(query, subject, cluster ?? null).toArray();
    return row && JSON.parse(row.body);
  }

  /** A scope whose checkpoint is too large keeps its previous one. */
  put(scope: FoldScope, checkpoint: Checkpoint): void {
    const body = JSON.stringify(checkpoint);
    if (!fitsInARow(body)) return;
    this.delete(scope);
    const row = [scope.subject, scope.cluster ?? null, checkpoint.cut, body];
    this.sql.exec("INSERT INTO deployment_checkpoints VALUES (?, ?, ?, ?)", ...row);
  }

  /** Deletes those of the scopes that overlap this one too. */
  delete({ subject, cluster }: FoldScope): void {
    const remove = "DELETE FROM deployment_checkpoints WHERE subject = ? AND coalesce(cluster = ?, TRUE)";
    this.sql.exec(remove, subject, cluster ?? null);
  }
}
