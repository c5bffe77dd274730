import { refKey } from "../kubernetes/object.ts";
import { groupBy, sortBy } from "../lib/collections.ts";
import { HOUR, SECOND } from "../lib/time.ts";
import type { DeploymentRecord } from "./fold.ts";
import { isFailure, isInProgress, type Phase } from "./model.ts";

/** A Rollout that starts within this long after a sync counts as started by that sync. */
const WINDOW = HOUR;

/** Flux reports a revision only after applying it, so its Rollouts begin a little earlier. */
const FLUX_DELAY = 30 * SECOND;

/** Deployments that started further apart than this cannot affect each other, directly or through a third. */
export const REACH = 2 * (WINDOW + FLUX_DELAY);

const WORST_FIRST: Phase[] = ["aborted", "failed", "paused", "running", "superseded", "succeeded"];

/** Makes each Rollout that a sync started the child of that sync, and lets it decide the sync's outcome. */
export function withFamilies(records: readonly DeploymentRecord[]): DeploymentRecord[] {
  const parents = parentsOf(records);
  const children = groupBy(records, ({ id }) => parents.get(id));
  return records.map((record) => {
    const parentId = parents.get(record.id);
    return parentId ? { ...record, parentId } : decidedBy(record, children.get(record.id) ?? []);
  });
}

function parentsOf(records: readonly DeploymentRecord[]): Map<string, string> {
  const ordered = sortBy(records, appliedAt, ({ id }) => id);
  const syncs = ordered.filter(({ source }) => source === "argocd" || source === "flux");
  const byLink = groupBy(
    syncs.flatMap((sync) => sync.ties.map((link) => ({ link, sync }))),
    ({ link }) => link,
  );
  const parents = new Map<string, string>();
  const taken = new Set<string>();
  for (const rollout of ordered.filter(({ source }) => source === "rollouts")) {
    const candidates = rollout.ties.flatMap((link) => byLink.get(link) ?? []).map(({ sync }) => sync);
    const parent = sortBy(
      candidates.filter((sync) => couldStart(sync, rollout)),
      (sync) => Number(sync.cluster === rollout.cluster),
      appliedAt,
      ({ id }) => id,
    ).at(-1);
    if (!parent) continue;
    // A sync updates a Rollout once. A second update was made by a person, such as an undo or a retry.
    const place = `${parent.id} ${refKey(rollout.ref)}`;
    if (!taken.has(place)) parents.set(rollout.id, parent.id);
    taken.add(place);
  }
  return parents;
}

const appliedAt = ({ source, startedAt }: DeploymentRecord) => (source === "flux" ? startedAt - FLUX_DELAY : startedAt);

function couldStart(sync: DeploymentRecord, rollout: DeploymentRecord): boolean {
  const delay = rollout.startedAt - appliedAt(sync);
  const sameCluster = sync.cluster === rollout.cluster || rollout.cluster === undefined || sync.cluster === undefined;
  return sameCluster && delay >= 0 && delay <= WINDOW;
}

function decidedBy(sync: DeploymentRecord, children: readonly DeploymentRecord[]): DeploymentRecord {
  if (children.length === 0 || isFailure(sync.phase)) return sync;
  const family = sortBy(
    [sync, ...children],
    ({ phase }) => WORST_FIRST.indexOf(phase),
    ({ finishedAt = 0 }) => -finishedAt,
    ({ id }) => id,
  );
  const { phase, finishedAt, message } = family[0] ?? sync;
  return {
    ...sync,
    phase,
    finishedAt: isInProgress(phase) ? undefined : Math.max(finishedAt ?? 0, sync.startedAt),
    message: phase === sync.phase ? sync.message : message,
  };
}
