import type { ClusterConfig } from "../config/config.ts";
import { workloadLink } from "../deployments/event.ts";
import { isDefined } from "../lib/collections.ts";
import { digest } from "../lib/hash.ts";
import { rollout } from "../resources/argo/rollout.ts";
import { helmRelease } from "../resources/flux/helm-release.ts";
import { kustomization } from "../resources/flux/kustomization.ts";
import type { Changes, Inventory } from "../resources/inventory.ts";
import { type Kind, refOf } from "../resources/kind.ts";
import { replicaSet } from "../resources/ownership.ts";
import { pod } from "../resources/pod.ts";
import { MANAGER_KINDS, type ManagerState, managerStatesOf } from "./managers.ts";
import { APPLICATION_KINDS, recordsAmong, type WorkloadState, workloadStatesOf } from "./workloads.ts";

/** The kinds that the states of workloads and managers are derived from. */
export const LANDING_KINDS: readonly Kind[] = [...APPLICATION_KINDS, ...MANAGER_KINDS, replicaSet, pod];

/** The Journal's other callers wait while it stores an update, so a first read is sent in parts. */
const MOST_STATES = 1000;

/** What a Collector has told the Journal: a digest of each state, by its object's link. */
export interface SentStates {
  version: string;
  digests: Record<string, string>;
}

/** What turns the Journal's copy of one cluster's states from the version `base` into `version`. */
export interface StateChanges {
  /** Absent to start again from nothing. */
  base?: string;
  version: string;
  workloads: WorkloadState[];
  managers: ManagerState[];
  removed: string[];
  /** No further part follows. */
  complete: boolean;
  /** Set if only the objects that changed since the read at this time were looked at. */
  since?: number;
}

/** A refresh in which none of `LANDING_KINDS` changed names the read before it instead, and derives nothing. */
export type StateUpdate = StateChanges | { unchangedSince: number };

interface ClusterRead {
  inventory: Inventory;
  cluster: string;
  clusters: readonly ClusterConfig[];
  /** The links of the objects to look at. By default, all. */
  only?: ReadonlySet<string>;
}

/** The links of the objects whose state these changes may have altered. */
export function linksAffectedBy(changes: Pick<Changes, "of">, inventory: Inventory): Set<string> {
  const links = new Set<string>();
  function* recordsOf(kind: Kind) {
    for (const { before, after } of changes.of(kind)) yield* [before, after].filter(isDefined);
  }
  for (const kind of [...APPLICATION_KINDS, ...MANAGER_KINDS])
    for (const record of recordsOf(kind)) links.add(workloadLink(refOf(kind, record)));
  const owners = new Set<string>();
  for (const kind of [replicaSet, pod])
    for (const { owner, namespace } of recordsOf(kind)) if (owner) owners.add(workloadLink({ ...owner, namespace }));
  for (const link of owners) links.add(link);
  for (const { owner, namespace } of recordsAmong(replicaSet, inventory, owners))
    if (owner) links.add(workloadLink({ ...owner, namespace }));
  // A Rollout may take its pod template from a Deployment.
  for (const record of inventory.scan(rollout)) if (record.workloadRef) links.add(workloadLink(refOf(rollout, record)));
  return links;
}

/** Yields at least one part. `digests` is changed as the parts are taken, and always describes the latest. */
export function* stateChangesOf(
  { inventory, cluster, clusters, only }: ClusterRead,
  base: string | undefined,
  digests: SentStates["digests"],
): Generator<StateChanges> {
  let part: Pick<StateChanges, "workloads" | "managers" | "removed"> = { workloads: [], managers: [], removed: [] };
  let changed: string[] = [];
  let version = base;
  function take(complete: boolean): StateChanges {
    const next = version !== undefined && changed.length === 0 ? version : digest([version, changed]);
    const taken = { ...part, base: version, version: next, complete };
    [part, changed, version] = [{ workloads: [], managers: [], removed: [] }, [], next];
    return taken;
  }

  const isOfFlux = (link: string) => [kustomization, helmRelease].some(({ kind }) => link.startsWith(`${kind}/`));
  const unseen = new Set(Object.keys(digests).filter((link) => !only || only.has(link) || isOfFlux(link)));
  for (const states of [workloadStatesOf(inventory, only), managerStatesOf(inventory, cluster, clusters, only)]) {
    for (const state of states) {
      const link = workloadLink(state.ref);
      const fingerprint = digest({ ...state, changedAt: undefined }, 10);
      unseen.delete(link);
      if (digests[link] === fingerprint) continue;
      digests[link] = fingerprint;
      changed.push(fingerprint);
      if ("application" in state) part.workloads.push(state);
      else part.managers.push(state);
      if (changed.length >= MOST_STATES) yield take(false);
    }
  }

  // The objects of a kind that cannot be read are not gone. They keep their states, which are served as unknown.
  const unread = LANDING_KINDS.filter((kind) => !["available", "absent"].includes(inventory.coverage(kind).state));
  for (const link of unseen) {
    if (unread.some(({ kind }) => link.startsWith(`${kind}/`))) continue;
    delete digests[link];
    changed.push(link);
    part.removed.push(link);
    if (changed.length >= MOST_STATES) yield take(false);
  }
  yield take(true);
}
