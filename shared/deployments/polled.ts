import { sortBy } from "../collections.ts";
import { clusterAt } from "../config/aliases.ts";
import type { ClusterConfig } from "../config/config.ts";
import { digest } from "../hash.ts";
import { argoApplication } from "../resources/argo/application.ts";
import { rollout } from "../resources/argo/rollout.ts";
import { helmRelease } from "../resources/flux/helm-release.ts";
import { kustomization } from "../resources/flux/kustomization.ts";
import { type Changes, type Inventory, recordKey } from "../resources/inventory.ts";
import { type Kind, kindKey, type ResourceRecord } from "../resources/kind.ts";
import { type DeploymentEvent, isOversized, type Report, toEvent } from "./event.ts";
import { applicationReports } from "./senders/argocd.ts";
import { helmReleaseReports, kustomizationReports } from "./senders/flux-status.ts";
import { rolloutReports } from "./senders/rollouts.ts";

/** What was last passed on about one object. */
export interface Told {
  marks: string[];
  /** The time of the newest event. */
  at: number;
}

export interface Poll {
  inventory: Inventory;
  changes: Changes;
  cluster: string;
  clusters: readonly ClusterConfig[];
  now: number;
}

/** The events that a refresh brings and that `told` does not have, and what has been told once they are stored. */
export function pollEvents(poll: Poll, told: ReadonlyMap<string, Told>) {
  const events: DeploymentEvent[] = [];
  const next = new Map<string, Told>();

  function read<R extends ResourceRecord>(kind: Kind<R>, reportsOf: (record: R) => Report[]) {
    const prefix = `${kindKey(kind)}/`;
    if (poll.inventory.coverage(kind).state !== "available") {
      for (const [key, value] of told) if (key.startsWith(prefix)) next.set(key, value);
      return;
    }
    // The steps matter: a failed sync leaves no trace once the next one has begun.
    const steps = poll.changes.of(kind).flatMap(({ after }) => (after ? [after] : []));
    for (const record of [...steps, ...poll.inventory.list(kind)]) {
      const key = prefix + recordKey(record);
      const news = newsIn(reportsOf(record), next.get(key) ?? told.get(key), poll);
      events.push(...news.events);
      if (news.told) next.set(key, news.told);
    }
  }

  read(argoApplication, applicationReports);
  read(rollout, rolloutReports);
  read(kustomization, kustomizationReports);
  read(helmRelease, helmReleaseReports);
  return { events, told: next };
}

function newsIn(reports: readonly Report[], before: Told | undefined, { cluster, clusters, now }: Poll) {
  const placed = reports
    .filter((report) => !isOversized(report))
    .map((report) =>
      toEvent(report, report.destination ? clusterAt(report.destination, clusters, cluster) : cluster, now),
    );
  const marked = withMarks(placed);
  const marks = marked.map(({ mark }) => mark);
  const latest = marked.at(-1)?.event;
  if (!latest || String(marks) === String(before?.marks)) return { events: [], told: before };

  // A condition may keep its time while its status stays the same, even though the revision moves on.
  const isMisdated = marks.length === 1 && latest.operation === undefined && latest.at === before?.at;
  const fresh = marked.filter(({ mark }) => !before?.marks.includes(mark)).map(({ event }) => event);
  return { events: isMisdated ? [{ ...latest, at: now }] : fresh, told: { marks, at: latest.at } };
}

/** Where no operation is named, what came before is part of the mark, so that a return to a revision is news. */
function withMarks(events: readonly DeploymentEvent[]) {
  return sortBy(events, ({ at }) => at)
    .map((event) => ({ event, gist: gistOf(event) }))
    .flatMap(({ event, gist }, index, all) => {
      const previous = event.operation === undefined ? all[index - 1]?.gist : undefined;
      return gist === previous ? [] : [{ event, mark: digest([previous, gist], 10) }];
    });
}

/**
 * Leaves out the time, which Flux renews at every interval, and which cluster it is, so that an Application's
 * history does not follow it to a new destination.
 */
const gistOf = ({ uid, operation, phase, revisions, helm, cluster, message }: DeploymentEvent) =>
  JSON.stringify([uid, operation, phase, revisions, helm, cluster === undefined, message === undefined]);
