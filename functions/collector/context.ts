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
  /** From storage. Throws `not_observed` if the cluster has never been read. */
  observed(): Observed;
}

/** A refresh that reached the cluster. */
export interface Refresh extends Observed {
  changes: Changes;
}
