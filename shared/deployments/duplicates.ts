import { groupBy, sortBy, unique } from "../lib/collections.ts";
import { HOUR, MINUTE, SECOND } from "../lib/time.ts";
import { applicationLink } from "./event.ts";
import type { DeploymentRecord } from "./fold.ts";
import { hasRevision, isCommit } from "./revisions.ts";

/** A change and a sender's report of it are never further apart than this. */
const WINDOW = HOUR;
/** Allows for the difference between two clocks, and for Flux, which reports a revision after applying it. */
const MARGIN = 30 * SECOND;
/** How long a deployment may have run when only its end was reported. */
const UNSEEN_RUN = 10 * MINUTE;

/**
 * A change that was seen on a workload (source `kubernetes`) is a duplicate if a sender reported it too. The sender's
 * deployment stands for both, and `covers` tells it what reached the workloads.
 */
export function withDuplicates(records: readonly DeploymentRecord[]): DeploymentRecord[] {
  const changes = records.filter(({ source }) => source === "kubernetes");
  if (changes.length === 0) return [...records];
  const byLink = groupBy(
    records.flatMap((sent) => linksOf(sent).map((link) => ({ link, sent }))),
    ({ link }) => link,
  );
  const pairs = changes.flatMap((change) =>
    unique(change.ties.flatMap((link) => byLink.get(link) ?? []).map(({ sent }) => sent))
      .filter((sent) => couldReport(sent, change))
      .map((sent) => ({ change, sent })),
  );

  const duplicateOf = new Map<string, string>();
  const covers = new Map<string, NonNullable<DeploymentRecord["covers"]>>();
  const taken = new Set<string>();
  for (const { change, sent } of sortBy(
    pairs,
    ({ change, sent }) => Number(!hasRevision(change.revisions, sent.revisions)),
    ({ change, sent }) => Math.abs(change.startedAt - sent.startedAt),
    ({ change, sent }) => change.id + sent.id,
  )) {
    // A sender changes a workload once. A second change was made by someone else.
    const place = `${sent.id} ${JSON.stringify(change.ref)}`;
    if (taken.has(place) || duplicateOf.has(change.id)) continue;
    taken.add(place);
    duplicateOf.set(change.id, sent.id);
    covers.set(sent.id, [...(covers.get(sent.id) ?? []), { id: change.id, revisions: change.revisions }].slice(0, 20));
  }
  return records.map((record) => ({
    ...record,
    duplicateOf: duplicateOf.get(record.id),
    covers: covers.get(record.id),
  }));
}

const linksOf = ({ source, application, ties }: DeploymentRecord): string[] =>
  source === "generic" ? [applicationLink(application)] : source === "argocd" || source === "flux" ? ties : [];

function couldReport(sent: DeploymentRecord, change: DeploymentRecord): boolean {
  const isElsewhere = sent.cluster === undefined ? sent.destination !== undefined : sent.cluster !== change.cluster;
  if (Math.abs(change.startedAt - sent.startedAt) > WINDOW) return false;
  if (sent.source !== "generic") return (sent.cluster === undefined || !isElsewhere) && overlaps(sent, change);

  if (isElsewhere || (sent.ref.namespace ?? change.ref.namespace) !== change.ref.namespace) return false;
  // A pipeline may name a commit that no image tag holds. Then only the time can tell.
  return hasRevision(change.revisions, sent.revisions) || (sent.revisions.every(isCommit) && overlaps(sent, change));
}

/** The change happened between two reads of its cluster: after `notBefore`, and by `startedAt`. */
function overlaps(sent: DeploymentRecord, { startedAt, notBefore = startedAt }: DeploymentRecord): boolean {
  const start = sent.startedAt - (sent.timed ? MARGIN : UNSEEN_RUN);
  return startedAt >= start && notBefore <= (sent.finishedAt ?? Number.POSITIVE_INFINITY) + MARGIN;
}
