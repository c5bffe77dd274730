import type { Polled } from "../../shared/deployments/event.ts";
import { pollEvents } from "../../shared/deployments/polled.ts";
import { digest } from "../../shared/lib/hash.ts";
import type { CollectorContext, Refresh } from "./context.ts";

/** One row: a digest of the names by which destinations were last matched to clusters. */
export const POLLING_SCHEMA = "CREATE TABLE destinations (id INTEGER PRIMARY KEY, digest TEXT NOT NULL) STRICT;";

/** What polling saw, for the Journal's deployment record. */
export function polledEvents({ sql, config, cluster }: CollectorContext, refresh: Refresh): Polled {
  const { inventory, changes, journalIsBehind, asOf } = refresh;
  // A new alias places deployments that had no cluster, so everything is told again.
  const names = digest(config.clusters.map(({ name, url, aliases }) => [name, url, aliases]));
  const upsert = "INSERT INTO destinations VALUES (1, ?1) ON CONFLICT DO UPDATE SET digest = ?1 WHERE digest <> ?1";
  const renamed = sql.exec(upsert, names).rowsWritten > 0;

  const poll = { inventory, cluster: cluster.name, clusters: config.clusters, now: asOf };
  const news = pollEvents({ ...poll, changes });
  return { home: cluster.name, events: renamed || journalIsBehind ? [...news, ...pollEvents(poll)] : news };
}
