import { messageOf } from "../../shared/lib/errors.ts";
import { kindsWith } from "../../shared/resources/registry.ts";
import { reportOf, unreachableReport } from "../../shared/status/cluster-report.ts";
import type { Env } from "../env.ts";
import { logError } from "../log.ts";
import { journalOf } from "../objects.ts";
import { runCheck } from "../upstream/http-check.ts";
import { KubernetesClient } from "../upstream/kubernetes.ts";
import { KubernetesError } from "../upstream/kubernetes-errors.ts";
import { recordCapacity } from "./capacity.ts";
import type { CollectorContext, Refresh } from "./context.ts";
import { polledEvents } from "./deployments.ts";
import { sampleCapacity } from "./planning.ts";
import { RecordStore } from "./store.ts";
import { syncCluster } from "./sync.ts";

/** Reads the cluster, stores what changed and tells the Journal. Returns the new snapshot, if there is one. */
export async function refreshCluster(context: CollectorContext, storage: DurableObjectStorage, env: Env) {
  const { cluster, config } = context;
  const store = new RecordStore(storage);
  const client = new KubernetesClient(cluster, config, env.KUBE_BRIDGE);
  const before = store.state();
  const previous = before.report;

  const [synced, probe] = await Promise.all([
    syncCluster(client, kindsWith(config.resources), store).catch(returnIfUpstream),
    cluster.probe && runCheck(cluster.probe),
  ]);

  if (synced instanceof KubernetesError) {
    const report = unreachableReport(previous, messageOf(synced), probe, Date.now());
    store.save({ ...before, report }, new Map());
    await journalOf(env).receive(cluster.name, { report });
    return undefined;
  }

  const { managed, lastReportAt } = await journalOf(env).briefing(cluster.name);
  const { inventory, changes, version, identity, groups, kinds } = synced;
  const now = Date.now();
  const refresh: Refresh = {
    inventory,
    changes,
    version,
    asOf: now,
    journalIsBehind: lastReportAt !== previous?.at || previous?.error !== undefined,
  };
  const report = reportOf({ config, cluster, inventory, version, probe, managed, previous }, now);

  // A fault in one answer must not take the status page with it.
  const attempt = <T>(step: string, run: () => T): T | undefined => {
    try {
      return run();
    } catch (error) {
      logError(`${step}_failed`, error, { cluster: cluster.name });
      return undefined;
    }
  };
  const snapshot = storage.transactionSync(() => {
    store.save({ identity, groups, kinds, report }, synced.changed);
    return attempt("capacity", () => recordCapacity(context, refresh));
  });
  await journalOf(env).receive(cluster.name, {
    report,
    sample: attempt("sample", () => sampleCapacity(refresh)),
    events: attempt("deployments", () => polledEvents(context, refresh)),
  });
  return snapshot;
}

function returnIfUpstream(error: unknown): KubernetesError {
  if (error instanceof KubernetesError) return error;
  throw error;
}
