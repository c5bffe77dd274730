import { clusterAt } from "../config/aliases.ts";
import type { ClusterConfig } from "../config/config.ts";
import { revisionsKey, workloadLink } from "../deployments/event.ts";
import { isUnrelated } from "../deployments/senders/flux.ts";
import { findCondition } from "../kubernetes/conditions.ts";
import type { ResourceRef } from "../kubernetes/object.ts";
import { isDefined, unique } from "../lib/collections.ts";
import { parseTime } from "../lib/time.ts";
import { type ArgoApplication, argoApplication } from "../resources/argo/application.ts";
import { type HelmRelease, helmRelease } from "../resources/flux/helm-release.ts";
import { type Kustomization, kustomization } from "../resources/flux/kustomization.ts";
import type { Inventory } from "../resources/inventory.ts";
import { type Kind, type ResourceRecord, refOf } from "../resources/kind.ts";
import { explain, isOutdated } from "../resources/verdicts.ts";
import { APPLICATION_KINDS, recordsAmong } from "./workloads.ts";

/** An Application, Kustomization or HelmRelease: what takes a commit or a chart to workloads. */
export interface ManagerState {
  ref: ResourceRef;
  /** Where its workloads are. */
  destination: string;
  /** Each as `workloadLink` writes it. */
  workloads: string[];
  /** The revisions that the workloads' specs now come from. */
  applied: string[];
  /** A sync that is running, or that failed. */
  attempt?: { revisions: string[]; failure?: string };
  /** The workloads that have been changed since, and no longer match what was applied. */
  drifted?: string[];
  /** When it last applied something. A Collector estimates this, and the Journal keeps it. */
  changedAt?: number;
}

export const MANAGER_KINDS: readonly Kind[] = [argoApplication, kustomization, helmRelease];

type Sync = Pick<ManagerState, "applied" | "attempt" | "drifted" | "changedAt">;

/**
 * The objects in the cluster `home` that manage workloads, there or in another configured cluster.
 * `only` narrows the Applications. Flux's objects depend on their workloads' labels and on each other, so all are given.
 */
export function* managerStatesOf(
  inventory: Inventory,
  home: string,
  clusters: readonly ClusterConfig[],
  only?: ReadonlySet<string>,
): Generator<ManagerState> {
  for (const record of recordsAmong(argoApplication, inventory, only)) {
    const destination = clusterAt(record.destination, clusters, home);
    const workloads = unique(argoApplication.manages?.(record).workloads.map(workloadLink) ?? []);
    if (destination !== undefined && workloads.length > 0)
      yield { ref: refOf(argoApplication, record), destination, workloads, ...argoSync(record) };
  }
  for (const [record, workloads] of labelledBy(kustomization, inventory))
    yield { ref: refOf(kustomization, record), destination: home, workloads, ...kustomizationSync(record) };
  for (const [record, workloads] of labelledBy(helmRelease, inventory)) {
    const sync = helmSync(record, fluxManagerOf(record, kustomization, inventory));
    yield { ref: refOf(helmRelease, record), destination: home, workloads, ...sync };
  }
}

function argoSync({ operation, history, sync, resources, destination }: ArgoApplication): Sync {
  const last = operation?.phase && !operation.dryRun ? operation : undefined;
  const done = last ? (last.phase === "Succeeded" ? last : undefined) : history.at(-1);
  // A commit that changes nothing in this Application is never synced. Argo CD only says that it matches.
  const applied = unique([...(done?.revisions ?? []), ...(sync.status === "Synced" ? sync.revisions : [])]);
  const hasFailed = last?.phase === "Failed" || last?.phase === "Error";
  // Against a later commit, OutOfSync says nothing about the one that was applied.
  const drifted = (done && revisionsKey(done) === revisionsKey(sync) ? resources : [])
    .filter((resource) => resource.sync === "OutOfSync" && APPLICATION_KINDS.some(({ kind }) => kind === resource.kind))
    .map(({ kind, namespace = destination.namespace, name }) => workloadLink({ kind, namespace, name }));
  return {
    applied,
    attempt:
      last && !done
        ? { revisions: last.revisions, failure: hasFailed ? last.message || last.phase : undefined }
        : undefined,
    drifted: drifted.length > 0 ? drifted : undefined,
    changedAt: parseTime(done?.finishedAt),
  };
}

function kustomizationSync(record: Kustomization): Sync {
  const { appliedRevision, appliedOriginRevision, attemptedRevision, history } = record;
  const { failure, changedAt } = readinessOf(record);
  if (attemptedRevision === undefined || attemptedRevision === appliedRevision)
    return { applied: [appliedRevision, appliedOriginRevision].filter(isDefined), changedAt };
  const origin = history.find(({ revision }) => revision === attemptedRevision)?.originRevision;
  return { applied: [], attempt: { revisions: [attemptedRevision, origin].filter(isDefined), failure } };
}

/** A commit reaches a HelmRelease through the Kustomization that applies it, and counts once Helm has caught up. */
function helmSync(record: HelmRelease, parent: Kustomization | undefined): Sync {
  const { appliedRevision, attemptedRevision } = record;
  const { ready, failure, changedAt } = readinessOf(record);
  const above = parent && kustomizationSync(parent);
  const commits = above?.applied ?? [];
  if (ready) return { applied: [appliedRevision, ...commits].filter(isDefined), attempt: above?.attempt, changedAt };
  return { applied: [], attempt: { revisions: [attemptedRevision, ...commits].filter(isDefined), failure } };
}

function readinessOf({ conditions, generation }: Kustomization | HelmRelease) {
  const found = findCondition(conditions, "Ready");
  const ready = found && !isOutdated(found, generation) ? found : undefined;
  return {
    ready: ready?.status === "True",
    failure: ready?.status === "False" && !isUnrelated(ready.reason) ? (explain(ready) ?? "Not ready") : undefined,
    changedAt: parseTime(ready?.lastTransitionTime),
  };
}

/** Flux's objects do not name their workloads, but it labels all that it applies. */
function labelledBy<R extends ResourceRecord>(manager: Kind<R>, inventory: Inventory): Map<R, string[]> {
  const found = new Map<R, string[]>();
  for (const kind of inventory.list(manager).length > 0 ? APPLICATION_KINDS : []) {
    for (const workload of inventory.scan(kind)) {
      const record = fluxManagerOf(workload, manager, inventory);
      if (!record) continue;
      if (!found.has(record)) found.set(record, []);
      found.get(record)?.push(workloadLink(refOf(kind, workload)));
    }
  }
  return found;
}

function fluxManagerOf<R extends ResourceRecord>({ labels }: ResourceRecord, kind: Kind<R>, inventory: Inventory) {
  const name = labels?.[`${kind.group}/name`];
  return name === undefined ? undefined : inventory.get(kind, name, labels?.[`${kind.group}/namespace`]);
}
