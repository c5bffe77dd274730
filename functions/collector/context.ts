import type { ClusterConfig, Config } from "../../shared/config/config.ts";
import type { Changes, Inventory } from "../../shared/resources/inventory.ts";

/** The cluster as it was last read. */
export interface Observed {
  inventory: Inventory;
  asOf: number;
  /** The Kubernetes version. */
  version?: string;
}

/** What a Collector's parts share. */
export interface CollectorContext {
  sql: SqlStorage;
  config: Config;
  cluster: ClusterConfig;
  /** From storage. Throws a 503 if the cluster has never been read. */
  observed(): Observed;
}

/** A refresh that reached the cluster. */
export interface Refresh extends Observed {
  changes: Changes;
  /** The Journal lacks the refresh before this one, so what that one's changes gave must be made up for. */
  journalIsBehind: boolean;
}
