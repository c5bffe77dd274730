import type { ResourceRef } from "../kubernetes/object.ts";
import type { Labels } from "../kubernetes/selectors.ts";
import type { Status } from "../lib/status.ts";
import type { Interval } from "../lib/time.ts";
import type { ParalusCluster } from "../paralus/cluster.ts";
import type { Verdict } from "../resources/health.ts";
import type { Managed, Replicas, ResourceRecord } from "../resources/kind.ts";
import type { CheckResult } from "./checks.ts";
import type { ClusterFindings } from "./findings.ts";
import type { ClusterFigures, ClusterSummary } from "./model.ts";

/** A target as a Collector last saw it. Keeping it lets the Collector tell "deleted" from "never seen". */
export interface LastSeenTarget {
  ref: ResourceRef;
  presence: "present" | "deleted" | "unseen";
  /** Why the latest refresh could not tell. The other fields are then as they last were. */
  unreadable?: string;
  asOf?: number;
  deletedAt?: number;
  verdict?: Verdict;
  replicas?: Replicas;
  /** A recent rise in desired replicas, with the counts from before it. */
  scaleUp?: { since: number; desired: number; available: number };
  /** For a CronJob: the start of its last failed run, until a run succeeds. */
  failedRunAt?: number;
  manages?: Managed;
  joins?: ResourceRecord["joins"];
}

/** The outcome of a cluster's latest refresh. If it failed, what was seen before is still here, and ageing. */
export interface ClusterReport {
  at: number;
  /** Why the cluster could not be read. */
  error?: string;
  /** When it last could be. */
  asOf?: number;
  version?: string;
  probe?: CheckResult;
  /** Absent unless the cluster is read through an agent. */
  agents?: ClusterSummary["agents"];
  controllersStopped?: boolean;
  figures: ClusterFigures;
  /** Ready nodes, leaving out those that are joining, being drained or spare. */
  nodeShare?: Replicas;
  /** What an operator should look at. Absent in format 1, and if the rules threw. */
  findings?: ClusterFindings;
  /** The nodes that had workload pods when they stopped being ready. */
  lostNodes?: string[];
  coverage: ClusterSummary["coverage"];
  /** By `refKey`. */
  sightings: Record<string, LastSeenTarget>;
}

export interface ParalusInventory {
  clusters: Pick<ParalusCluster, "name" | "project" | "connection" | "labels" | "location">[];
  asOf?: number;
  error?: string;
}

/** A firing Alertmanager alert. */
export interface Alert {
  id: string;
  /** Its `fleetlamp_component` label: a component's id or name. */
  component?: string;
  name: string;
  status: Status;
  /** Absent in format 1. */
  labels?: Labels;
  cluster?: string;
  startedAt?: number;
  expiresAt: number;
}

/** What is known of the calls to one heartbeat webhook. */
export interface Heartbeat {
  /** When the webhook first appeared in the config. */
  watchedSince: number;
  lastAt?: number;
  /** The last time since `lastAt` for which Fleetlamp was not running, and so could receive no heartbeat. */
  downtime?: Interval;
}

/** Everything that status is decided from. */
export interface Observations {
  reports: ReadonlyMap<string, ClusterReport>;
  /** By `checkKey`. */
  checks: Readonly<Record<string, CheckResult>>;
  /** By the name of the webhook. */
  heartbeats: ReadonlyMap<string, Heartbeat>;
  paralus: ParalusInventory;
  alerts: readonly Alert[];
}
