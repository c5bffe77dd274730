import { clusterAt } from "../config/aliases.ts";
import type { ClusterConfig } from "../config/config.ts";
import type { ResourceRef } from "../kubernetes/object.ts";
import { groupBy, sortBy } from "../lib/collections.ts";
import { argoApplication } from "../resources/argo/application.ts";
import { rollout } from "../resources/argo/rollout.ts";
import { helmRelease } from "../resources/flux/helm-release.ts";
import { kustomization } from "../resources/flux/kustomization.ts";
import { type Change, type Changes, type Inventory, recordKey } from "../resources/inventory.ts";
import { type Kind, type ResourceRecord, refOf } from "../resources/kind.ts";
import {
  type DeploymentEvent,
  isOversized,
  MOST_LINKS,
  managerLink,
  type Report,
  toEvent,
  workloadLink,
} from "./event.ts";
import { applicationReports, WORKLOAD_KINDS } from "./senders/argocd.ts";
import { fluxManagersOf } from "./senders/flux.ts";
import { helmReleaseReports, kustomizationReports } from "./senders/flux-status.ts";
import { rolloutReports } from "./senders/rollouts.ts";

interface Poll {
  inventory: Inventory;
  /** Absent when earlier refreshes cannot be relied on, so that every object is reported again. */
  changes?: Changes;
  cluster: string;
  clusters: readonly ClusterConfig[];
  now: number;
}

/** The kinds whose changes `pollEvents` reads. */
export const POLLED_KINDS: readonly Kind[] = [argoApplication, rollout, kustomization, helmRelease];

/** What a refresh learned of deployments. Nothing, if no object says anything new. */
export const pollEvents = (poll: Poll): DeploymentEvent[] => [
  ...eventsOfKind(argoApplication, applicationReports, poll),
  ...eventsOfKind(rollout, rolloutReports, poll),
  ...withWorkloads(
    [
      ...eventsOfKind(kustomization, kustomizationReports, poll),
      ...eventsOfKind(helmRelease, helmReleaseReports, poll),
    ],
    poll.inventory,
  ),
];

/** Flux's objects do not name their workloads, but the workloads name them. */
function withWorkloads(events: DeploymentEvent[], inventory: Inventory): DeploymentEvent[] {
  if (events.length === 0) return events;
  const applied: { manager: string; ref: ResourceRef }[] = [];
  for (const kind of inventory.kinds.filter((each) => WORKLOAD_KINDS.includes(each.kind))) {
    for (const record of inventory.scan(kind))
      for (const manager of fluxManagersOf(record)) applied.push({ manager, ref: refOf(kind, record) });
  }
  const byManager = groupBy(applied, ({ manager }) => manager);
  return events.map((event) => {
    const own = managerLink(event.ref.kind, event.ref.name);
    const workloads = (byManager.get(own) ?? []).slice(0, MOST_LINKS);
    return { ...event, ties: [own, ...workloads.map(({ ref }) => workloadLink(ref))] };
  });
}

function eventsOfKind<R extends ResourceRecord>(kind: Kind<R>, reportsOf: (record: R) => Report[], poll: Poll) {
  const { inventory, changes, cluster, clusters, now } = poll;
  const place = (report: Report) => (report.destination ? clusterAt(report.destination, clusters, cluster) : cluster);
  const read = (record: R | undefined) => {
    const reports = record ? reportsOf(record).filter((report) => !isOversized(report)) : [];
    return withMarks(reports.map((report) => toEvent(report, place(report), now)));
  };

  // Each step counts, because a failed sync leaves no trace once the next one has begun.
  const steps: readonly Change<R>[] =
    changes && changes.continuity(kind) !== "initial"
      ? changes.of(kind)
      : inventory.list(kind).map((after) => ({ after }));
  const reported = new Map<string, Marked[]>();
  return steps.flatMap(({ before, after }) => {
    if (!after) return [];
    const known = reported.get(recordKey(after)) ?? read(before);
    const current = read(after);
    reported.set(recordKey(after), current.length > 0 ? current : known);
    return newsIn(current, known, now);
  });
}

type Marked = ReturnType<typeof withMarks>[number];

function newsIn(current: readonly Marked[], known: readonly Marked[], now: number): DeploymentEvent[] {
  const marks = new Set(known.map(({ mark }) => mark));
  const news = current.filter(({ mark }) => !marks.has(mark)).map(({ event }) => event);
  // A condition may keep its time while its status stays the same, even though the revision moves on.
  const isMisdated = ({ operation, at }: DeploymentEvent) =>
    current.length === 1 && operation === undefined && at === known.at(-1)?.event.at;
  return news.map((event) => (isMisdated(event) ? { ...event, at: now } : event));
}

/** Where no operation is named, what came before is part of the mark, so that a return to a revision is news. */
function withMarks(events: readonly DeploymentEvent[]) {
  return sortBy(events, ({ at }) => at)
    .map((event) => ({ event, gist: gistOf(event) }))
    .flatMap(({ event, gist }, index, all) => {
      const previous = event.operation === undefined ? all[index - 1]?.gist : undefined;
      return gist === previous ? [] : [{ event, mark: `${previous} ${gist}` }];
    });
}

/** Leaves out the time, which Flux renews at every interval, and the cluster, so that history stays where it happened. */
const gistOf = ({ uid, operation, phase, revisions, helm, message }: DeploymentEvent) =>
  JSON.stringify([uid, operation, phase, revisions, helm, message === undefined]);
