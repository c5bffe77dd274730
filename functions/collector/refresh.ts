import type { StateUpdate } from "../../shared/applications/updates.ts";
import { findingsIn } from "../../shared/attention/findings.ts";
import { KubernetesError } from "../../shared/connections/kubernetes-errors.ts";
import type { ResourceRef } from "../../shared/kubernetes/object.ts";
import { type Kind, kindKey } from "../../shared/resources/kind.ts";
import { kindsWith } from "../../shared/resources/registry.ts";
import { reportOf, unreachableReport } from "../../shared/status/cluster-report.ts";
import type { ClusterReport } from "../../shared/status/observations.ts";
import type { CacheWriter } from "../cache/kv.ts";
import type { Env } from "../env.ts";
import { logError, logInfo } from "../log.ts";
import { journalOf } from "../objects.ts";
import { runCheck } from "../upstream/check.ts";
import { KubernetesClient } from "../upstream/kubernetes.ts";
import type { AgentSockets } from "./agent/sockets.ts";
import { StateSender } from "./applications.ts";
import { recordCapacity } from "./capacity.ts";
import type { CollectorContext, Refresh } from "./context.ts";
import { EventQueue } from "./deployments.ts";
import { type CapacitySample, sampleCapacity } from "./planning.ts";
import { RecordStore } from "./store.ts";
import { syncCluster } from "./sync.ts";

interface Derived {
  sample?: CapacitySample;
  states?: StateUpdate;
}

/**
 * Pulls the cluster's changes, commits them, derives the snapshots and delivers them. The Journal is first called after
 * the commit, so a Journal that is down loses nothing: events stay queued, and the next report replaces this one.
 */
export async function refreshCluster(
  context: CollectorContext,
  storage: DurableObjectStorage,
  env: Env,
  cache: CacheWriter,
  sockets: AgentSockets,
): Promise<void> {
  const { cluster, config } = context;
  const kindsToRead = kindsWith(config.resources);
  const store = new RecordStore(storage, kindsToRead);
  const queue = new EventQueue(context, storage.kv);
  const before = store.state;
  const previous = before.report;

  /** `lastAt` is the time of the report that the Journal should already have. */
  async function deliver(report: ClusterReport, lastAt?: number, refresh?: Refresh, derived?: Derived) {
    const { events, acknowledge } = queue.peek(refresh);
    const receipt = await journalOf(env).receive(cluster.name, { report, events, ...derived });
    acknowledge();
    // The Journal may have lost its storage, and with it the events that it acknowledged earlier.
    const journalWasBehind = receipt.lastReportAt !== lastAt;
    if (journalWasBehind) queue.requestResend();
    return { managed: receipt.managed, states: receipt.states, journalWasBehind };
  }

  /** A bug in one derived answer must not stop the report, which the status page depends on. */
  function attempt<T>(step: string, run: () => T): T | undefined {
    try {
      return run();
    } catch (error) {
      logError(`${step}_failed`, error, { cluster: cluster.name });
      return undefined;
    }
  }

  const agent = cluster.agent ? await sockets.reader() : undefined;
  const client = new KubernetesClient(cluster, config, env.KUBE_BRIDGE, agent?.send);
  const [synced, probe] = await Promise.all([
    syncCluster(client, kindsToRead, store).catch(returnIfUpstream),
    cluster.probe && runCheck(cluster.probe),
  ]);
  const now = Date.now();
  const agents = agent?.connected();

  if (synced instanceof KubernetesError) {
    if (previous?.error === undefined) logError("cluster_lost", synced, { cluster: cluster.name });
    const report = { ...unreachableReport(previous, synced.message, probe, now), agents };
    store.save({ ...before, report, starting: synced.cause === "starting" });
    await deliver(report, previous?.at);
    return;
  }

  if (previous?.error !== undefined) logInfo("cluster_back", { cluster: cluster.name });

  const { inventory, changes, version, identity, groups, kinds } = synced;
  const refresh: Refresh = { inventory, changes, version, asOf: now };
  const hasChanged = (kind: Kind) => synced.changed.has(kindKey(kind));
  const findings = attempt("attention", () => findingsIn({ config, cluster, inventory, hasChanged, previous }, now));
  const commitReport = (managed: ResourceRef[]) => {
    const report = {
      ...reportOf({ config, cluster, inventory, version, probe, managed, previous }, now),
      findings,
      agents,
    };
    store.save({ identity, groups, kinds, report, managed });
    return report;
  };
  // Until the Journal has said which workloads it needs, keep reporting all that were reported before.
  const managed = before.managed ?? Object.values(previous?.sightings ?? {}).map(({ ref }) => ref);
  const { report, snapshot } = storage.transactionSync(() => {
    queue.add(refresh);
    const snapshot = attempt("capacity", () => recordCapacity(context, refresh));
    return { report: commitReport(managed), snapshot };
  });

  try {
    const sample = attempt("sample", () => sampleCapacity(refresh));
    const sender = new StateSender(context, storage.kv, inventory);
    const states = attempt("applications", () => sender.first(synced.changed, changes, previous?.asOf));
    const receipt = await deliver(report, previous?.at, refresh, { sample, states });
    let stored = receipt.states;
    while (!stored.caughtUp) {
      const part = attempt("applications", () => sender.next(stored.version));
      if (!part) break;
      stored = (await deliver(report, now, refresh, { states: part })).states;
    }
    if (stored.caughtUp) sender.acknowledge();
    // Whatever the receipt asks for is sent at once.
    let latest = report;
    if (receipt.journalWasBehind || JSON.stringify(receipt.managed) !== JSON.stringify(managed)) {
      latest = storage.transactionSync(() => commitReport(receipt.managed));
      await deliver(latest, now, refresh);
    }
    while (queue.isResending) await deliver(latest, now, refresh);
  } finally {
    store.release();
    if (snapshot) await cache.write(snapshot);
  }
}

function returnIfUpstream(error: unknown): KubernetesError {
  if (error instanceof KubernetesError) return error;
  throw error;
}
