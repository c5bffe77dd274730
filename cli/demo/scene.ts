import type { BackupRow } from "../../shared/lib/backup-format.ts";
import type { FakeParalus } from "./paralus/server.ts";
import type { DemoCluster } from "./world/cluster.ts";
import type { ClusterName } from "./world/sites.ts";

type Settings = Record<string, unknown>;

/** fleetlamp.yaml as parsed, with the lists that scenes add to. */
export type DemoConfig = Settings &
  Record<"clusters" | "components" | "resources" | "maintenance" | "webhooks", Settings[]>;

export interface DemoFleet {
  startedAt: number;
  config: DemoConfig;
  clusters: Record<ClusterName, DemoCluster>;
  paralus: FakeParalus;
  /** A mail server on loopback, and the page that shows what it was sent. */
  inbox: { smtp: string; url: string };
  /** Keeps a secret, a random one by default. Gives its value, and the `${NAME}` that stands for it in the config. */
  secret(name: string, value?: string): { value: string; placeholder: string };
  /** Has a real agent answer for this cluster. Gives the value of its `agent` setting. */
  agent(cluster: DemoCluster): string;
  /** A URL on loopback that answers 200 while `isUp` holds, and 503 otherwise. */
  endpoint(name: string, isUp?: () => boolean): string;
}

/** The running Fleetlamp. */
export interface DemoInstance {
  /** Sends `body` as JSON, as the administrator unless `headers` say otherwise. Anything but a 2xx rejects. */
  call(method: string, path: string, body?: unknown, headers?: Record<string, string>): Promise<unknown>;
}

export interface Moment {
  now: number;
  /** Since the script began to play. */
  elapsed: number;
  /** True on one tick: `at` after the start, and again each `every`. */
  cue(at: number, every?: number): boolean;
}

export interface Script {
  /** Rows of a backup, which are imported once, before `start`. */
  past?(now: number): BackupRow[];
  start?(instance: DemoInstance): void | Promise<void>;
  /** Called every five seconds, before the clusters' controllers take their step. */
  tick?(moment: Moment, instance: DemoInstance): void | Promise<void>;
}

/** One subject of the demo. It adds its objects and config to the fleet, and returns what is to happen later. */
export type Scene = (fleet: DemoFleet) => Script;
