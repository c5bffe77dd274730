import type { DeploymentEvent } from "../../../shared/deployments/event.ts";
import { RETENTION } from "../../../shared/lib/time.ts";

export const HOMES_SCHEMA = `
  CREATE TABLE deployment_homes (
    uid TEXT NOT NULL,
    cluster TEXT NOT NULL,
    found_at INTEGER NOT NULL,
    PRIMARY KEY (uid, cluster)
  ) STRICT, WITHOUT ROWID;`;

/** The cluster in which polling found each GitOps object. A webhook names at most its destination. */
export class DeploymentHomes {
  constructor(private readonly sql: SqlStorage) {}

  note(cluster: string, events: readonly DeploymentEvent[], now: number): void {
    for (const uid of new Set(events.flatMap((event) => event.uid ?? []))) {
      this.sql.exec("INSERT INTO deployment_homes VALUES (?, ?, ?) ON CONFLICT DO NOTHING", uid, cluster, now);
    }
  }

  of({ uid }: DeploymentEvent): string[] {
    if (uid === undefined) return [];
    const rows = this.sql.exec<{ cluster: string }>("SELECT cluster FROM deployment_homes WHERE uid = ?", uid);
    return rows.toArray().map(({ cluster }) => cluster);
  }

  /** An object that still exists is noted again with its next deployment. */
  prune(now: number): void {
    this.sql.exec("DELETE FROM deployment_homes WHERE found_at < ?", now - RETENTION);
  }
}
