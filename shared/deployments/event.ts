import * as z from "zod";
import { ResourceRef } from "../kubernetes/object.ts";
import { digest } from "../lib/hash.ts";
import { MINUTE } from "../lib/time.ts";
import type { Managed } from "../resources/kind.ts";
import { count, flag, optionalObject, optionalText, texts } from "../resources/wire.ts";
import { DeploymentSource, Phase } from "./model.ts";

/** Milliseconds since the epoch, in a year of four digits. */
export const Instant = z.number().positive().lt(Date.UTC(9999, 0));

/** What one webhook or one polled object says of one deployment. Nothing else of either is stored. */
export const DeploymentEvent = z.object({
  source: DeploymentSource,
  ref: ResourceRef,
  /** Given when it may differ from the object's name. */
  application: optionalText,
  uid: optionalText,
  cluster: optionalText,
  /** The sender's name for a destination that is no configured cluster. */
  destination: optionalText,
  /** The sender's name for a sync or run. Events without one are of the same deployment while their revisions are equal. */
  operation: optionalText,
  /** Which attempt at the operation this is, if that is stated. */
  attempt: z.int().positive().optional(),
  phase: Phase.exclude(["superseded"]),
  /** When it was in that phase. */
  at: Instant,
  /** The sender gave no time, so `at` is the time of arrival. */
  undated: flag,
  startedAt: Instant.optional(),
  committedAt: Instant.optional(),
  /** For a change that was noticed on a workload: the last read that did not show it yet. */
  notBefore: Instant.optional(),
  revisions: z.array(z.string()),
  /** The revisions that had landed on that workload until then. */
  replaced: texts,
  repositories: texts,
  images: texts,
  /** Helm can release one chart version many times, and these tell the releases apart. */
  helm: optionalObject({ action: z.enum(["release", "rollback", "test"]).optional(), version: count }),
  /** Links between a sync and the workloads that it applied: the two are related when they share one. */
  ties: texts,
  actor: optionalText,
  message: optionalText,
  url: z.url({ protocol: /^https?$/ }).optional(),
});
export type DeploymentEvent = z.infer<typeof DeploymentEvent>;

/** What one refresh learned from the objects in the cluster `home`. */
export interface Polled {
  home: string;
  events: readonly DeploymentEvent[];
}

/** An event as it was sent, before it is dated and placed in a cluster. */
export interface Report extends Omit<DeploymentEvent, "cluster" | "destination" | "at" | "undated"> {
  /** Absent means the cluster that the object itself is in. */
  destination?: Managed["destination"];
  at?: number;
}

/** A sender's clock may run a little ahead of ours. */
export const isInFuture = (time: number | undefined, now: number): boolean => time !== undefined && time > now + MINUTE;

/** A time in the future would make this event supersede every real one until then, so its arrival stands in for it. */
export function toEvent({ destination, ...report }: Report, cluster: string | undefined, now: number): DeploymentEvent {
  const at = isInFuture(report.at, now) ? undefined : report.at;
  return {
    ...report,
    ...(isInFuture(report.startedAt, now) && { startedAt: undefined }),
    at: at ?? now,
    undated: at === undefined || undefined,
    cluster,
    destination: cluster === undefined ? (destination?.name ?? destination?.server) : undefined,
  };
}

/** No real report comes near this, and a stored row has a limit. */
export const isOversized = (report: Report): boolean => JSON.stringify(report).length > 64 * 1024;

/** Events about one name are folded together, whichever cluster they are in. */
export const subjectOf = ({ source, ref }: Pick<Report, "source" | "ref">): string =>
  JSON.stringify([source, ref.kind, ref.namespace ?? "", ref.name]);

export const revisionsKey = ({ revisions }: { revisions: readonly string[] }): string => JSON.stringify(revisions);

/** Equal for an event and its repetitions. */
export const fingerprint = (event: DeploymentEvent): string => digest(event.undated ? { ...event, at: 0 } : event, 24);

/** Links to a GitOps object. A sync carries the link to its own object, and a Rollout the link to its manager. */
export const managerLink = (kind: string, name: string): string => `${kind}/${name}`;

/** Links to a workload. A Rollout carries the link to itself, and a sync one to each workload that it applied. */
export const workloadLink = ({ kind, namespace = "", name }: Omit<ResourceRef, "group">): string =>
  `${kind}/${namespace}/${name}`;

/** Links a change on a workload to the CI runs that name its application. */
export const applicationLink = (name: string): string => `application/${name}`;

/** An application of a thousand workloads would otherwise repeat their names in every event. */
export const MOST_LINKS = 100;
