import { digest } from "../hash.ts";
import type { ResourceRef } from "../kubernetes/object.ts";
import type { Managed } from "../resources/kind.ts";
import type { Phase, Source } from "./model.ts";

/** What one webhook or one polled object says of one deployment. Times are milliseconds since the epoch. */
export interface Report {
  source: Source;
  ref: ResourceRef;
  uid?: string;
  /** Absent means the cluster that the object itself is in. */
  destination?: Managed["destination"];
  /** Reports with equal ones are of one deployment. Without one, a deployment lasts while its revisions do. */
  operation?: string;
  phase: Exclude<Phase, "superseded">;
  /** When it was in that phase. */
  at?: number;
  startedAt?: number;
  revisions: string[];
  repositories?: string[];
  images?: string[];
  /** Helm can release one chart version many times, and these tell the releases apart. */
  helm?: { action?: "release" | "rollback" | "test"; version?: number };
  /** What may link a sync to a Rollout: the two share one of these. */
  ties?: string[];
  actor?: string;
  message?: string;
  url?: string;
}

/** A report as it is stored: dated, and placed in a cluster where that is possible. */
export interface DeploymentEvent extends Omit<Report, "destination"> {
  at: number;
  /** The sender gave no time, so `at` is the time of arrival. */
  undated?: boolean;
  cluster?: string;
  /** The sender's name for a destination that is no configured cluster. */
  destination?: string;
}

export function toEvent({ destination, ...report }: Report, cluster: string | undefined, now: number): DeploymentEvent {
  return {
    ...report,
    at: report.at ?? now,
    undated: report.at === undefined || undefined,
    cluster,
    destination: cluster === undefined ? (destination?.name ?? destination?.server) : undefined,
  };
}

/** No real report comes near this, and a stored row has a limit. */
export const isOversized = (report: Report): boolean => JSON.stringify(report).length > 64 * 1024;

/** Events about one name are folded together, whichever cluster they are in. */
export const subjectOf = ({ source, ref }: Pick<Report, "source" | "ref">): string =>
  JSON.stringify([source, ref.kind, ref.namespace ?? "", ref.name]);

/** Equal for an event and its repetitions. */
export const fingerprint = (event: DeploymentEvent): string => digest(event.undated ? { ...event, at: 0 } : event, 24);

/** A tie that a sync states of itself, and a Rollout of whatever manages it. */
export const managerTie = (kind: string, name: string): string => `${kind}/${name}`;

/** A tie that a Rollout states of itself, and a sync of each Rollout that it applied. */
export const rolloutTie = (namespace: string | undefined, name: string): string => `Rollout/${namespace ?? ""}/${name}`;
