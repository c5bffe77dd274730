import * as z from "zod";
import { version as release } from "../../package.json";
import { discover } from "../../shared/connections/discovery.ts";
import { causeOf, KubernetesError } from "../../shared/connections/kubernetes-errors.ts";
import { sortBy } from "../../shared/lib/collections.ts";
import { messageOf } from "../../shared/lib/errors.ts";
import { digest } from "../../shared/lib/hash.ts";
import { MINUTE } from "../../shared/lib/time.ts";
import { type Change, type Changes, createInventory, type Inventory } from "../../shared/resources/inventory.ts";
import { type Kind, kindKey, type ResourceRecord } from "../../shared/resources/kind.ts";
import type { KubernetesClient } from "../upstream/kubernetes.ts";
import type { CollectorState, KindState, RecordStore } from "./store.ts";
import { type KindResult, syncKind } from "./sync-kind.ts";

export interface Synced {
  identity: string;
  groups: string[];
  version: string | undefined;
  kinds: CollectorState["kinds"];
  /** The keys of the kinds whose records have changed. */
  changed: Set<string>;
  inventory: Inventory;
  changes: Changes;
}

const OVERSIZED_RETRY_DELAY = 15 * MINUTE;

const STARTING = "The API server is still starting: it does not list all its API groups yet.";

const Version = z.object({ gitVersion: z.string() });
const Namespace = z.object({ metadata: z.object({ uid: z.string() }) });

/** Reads all kinds concurrently, and commits nothing. Throws only when the cluster as a whole cannot be read. */
export async function syncCluster(
  client: KubernetesClient,
  kinds: readonly Kind[],
  store: RecordStore,
): Promise<Synced> {
  const before = store.state;
  const [{ locate, groups }, identity, version] = await Promise.all([
    discover(client, client.cluster.namespaces),
    identify(client),
    client.get("/version", Version).catch(() => undefined),
  ]);
  requireStarted(groups, before);

  const sync = async (kind: Kind): Promise<[string, KindResult]> => {
    const known = before.kinds[kindKey(kind)];
    const previous = identity === before.identity ? known : undefined;
    if (previous && Date.now() < (previous.retryAt ?? 0))
      return [kindKey(kind), { state: previous, continuity: "unread" }];
    try {
      const endpoint = await locate(kind);
      return [kindKey(kind), await syncKind({ client, kind, endpoint, previous, store, stored: store.records(kind) })];
    } catch (error) {
      return [kindKey(kind), afterFailure(error, previous, known?.count ? store.newList(kind).finish() : undefined)];
    }
  };
  // Kinds share five connections, so those that failed last time go last, where they hold up no others.
  const inOrder = sortBy(kinds, (kind) => Number(before.kinds[kindKey(kind)]?.state === "error"));
  const results = new Map(await Promise.all(inOrder.map(sync)));
  const states = Object.fromEntries([...results].map(([key, { state }]) => [key, state]));
  requireSomeAnswer(Object.values(states));

  const changed = new Set<string>();
  for (const [key, { records }] of results) {
    if (records) store.replace(records);
    if (records && !records.kind.ephemeral) changed.add(key);
  }
  return {
    identity,
    groups,
    version: version?.gitVersion ?? before.report?.version,
    kinds: states,
    changed,
    inventory: storedInventory(kinds, { kinds: states, groups }, store),
    changes: {
      // A kind's changes are made of that kind's records.
      of: <R extends ResourceRecord>(kind: Kind<R>) => (results.get(kindKey(kind))?.changes ?? []) as Change<R>[],
      continuity: (kind) => results.get(kindKey(kind))?.continuity ?? "unread",
    },
  };
}

export function storedInventory(kinds: readonly Kind[], state: CollectorState, store: RecordStore): Inventory {
  const inventory = createInventory(
    kinds,
    coverageIn(state.kinds),
    (kind) => store.source(kind),
    (inputs, compute) => store.summary(inputs, compute),
  );
  return { ...inventory, servedGroups: state.groups };
}

const coverageIn = (states: CollectorState["kinds"]) => (kind: Kind) => {
  const { cursor, listedAt, retryAt, ...coverage } = states[kindKey(kind)] ?? { state: "syncing" };
  return coverage;
};

/** Identifies what the cursors belong to. A rebuilt cluster accepts old cursors, but its kube-system has a new UID. */
async function identify(client: KubernetesClient): Promise<string> {
  const namespace = await client.get("/api/v1/namespaces/kube-system", Namespace).catch((error) => {
    if (causeOf(error) === "failed") throw error;
  });
  const { url, context, namespaces = [] } = client.cluster;
  return `${release}/${digest([url, context, ...namespaces])}/${namespace?.metadata.uid ?? ""}`;
}

/** A temporary failure keeps the last complete list, which goes stale. A denied or absent kind loses its records. */
function afterFailure(error: unknown, previous: KindState | undefined, emptied: KindResult["records"]): KindResult {
  const cause = causeOf(error);
  if (cause === "absent") return { state: { state: cause, asOf: Date.now() }, records: emptied, continuity: "unread" };
  if (cause === "denied")
    return { state: { state: cause, error: messageOf(error) }, records: emptied, continuity: "unread" };
  const kept = previous?.count === undefined ? undefined : previous;
  const retryAt = cause === "oversized" ? Date.now() + OVERSIZED_RETRY_DELAY : undefined;
  return {
    state: { ...kept, state: "error", error: messageOf(error), retryAt },
    records: kept ? undefined : emptied,
    continuity: "unread",
  };
}

/**
 * An API server that is starting lists only some of its groups, which would make the objects of the others look deleted.
 * `apps` is never removed, so its absence always means that. Another group can be removed, so if one is missing right
 * after an outage, this waits one more refresh before accepting it.
 */
function requireStarted(groups: string[], before: CollectorState): void {
  const lost = before.groups?.filter((group) => !groups.includes(group)) ?? [];
  const wasUnreachable = before.report?.error !== undefined && !before.starting;
  if (lost.includes("apps") || (lost.length > 0 && wasUnreachable)) {
    throw new KubernetesError("starting", STARTING);
  }
}

/** An API server that has lost its etcd still answers discovery, so at least one kind must have been read. */
function requireSomeAnswer(states: KindState[]): void {
  const failure = states.find(({ state }) => state === "error");
  if (failure && !states.some(({ state }) => state === "available"))
    throw new KubernetesError("failed", failure.error ?? "");
}
