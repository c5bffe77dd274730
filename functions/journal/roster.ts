import pLimit from "p-limit";
import { clusterAt } from "../../shared/config/aliases.ts";
import { hasDirectAccess } from "../../shared/config/config.ts";
import type { ResourceRef } from "../../shared/kubernetes/object.ts";
import type { ClusterReport } from "../../shared/status/observations.ts";
import { fingerprintOf } from "../env.ts";
import { logError } from "../log.ts";
import { collectorOf } from "../objects.ts";
import type { JournalContext } from "./context.ts";
import { Documents, documentTable } from "./documents.ts";

export const ROSTER_SCHEMA = documentTable("reports");

interface Roll {
  fingerprint: string;
  /** Each cluster that has a Collector, and since when. */
  since: [string, number][];
}

/** The clusters that are collected, and the latest report of each. */
export class Roster {
  private readonly stored: Documents<ClusterReport>;
  private readonly names: string[];

  constructor(private readonly context: JournalContext) {
    this.stored = new Documents(context, "reports");
    this.names = context.config.clusters.filter(hasDirectAccess).map(({ name }) => name);
  }

  reports(): Map<string, ClusterReport> {
    return new Map([...this.stored.all()].filter(([name]) => this.names.includes(name)));
  }

  receive(cluster: string, report: ClusterReport): void {
    this.stored.put(cluster, report);
  }

  allHaveBeenRead(): boolean {
    return this.names.every((name) => this.stored.all().get(name)?.asOf !== undefined);
  }

  /** A cluster that is down still reports so. Only a Collector that has stopped falls silent. */
  collectingUntil(now: number): number {
    const { staleAfter, requestTimeout } = this.context.config;
    const since = new Map(this.context.kv.get<Roll>("roll")?.since);
    const heard = this.names.map((name) => this.stored.all().get(name)?.at ?? since.get(name) ?? now);
    return Math.min(now + staleAfter, ...heard.map((at) => at + staleAfter + requestTimeout));
  }

  /** What GitOps objects on other clusters say that they run on this one. */
  managedOn(cluster: string): ResourceRef[] {
    const { clusters } = this.context.config;
    return [...this.reports()].flatMap(([home, { sightings }]) =>
      Object.values(home === cluster ? {} : sightings).flatMap(({ manages }) =>
        manages && clusterAt(manages.destination, clusters, home) === cluster ? manages.workloads : [],
      ),
    );
  }

  /** Starts the Collectors that are new or overdue, and retires those whose cluster has left the config. */
  async reconcile(now: number): Promise<void> {
    const { env, kv, config } = this.context;
    const roll = kv.get<Roll>("roll");
    const since = new Map(roll?.since);
    const isNewConfig = roll?.fingerprint !== fingerprintOf(env);
    const isOverdue = (name: string) => now - (this.stored.all().get(name)?.at ?? 0) > 2 * config.refresh;
    const gone = [...since.keys()].filter((name) => !this.names.includes(name));

    const limit = pLimit(5);
    const call = (name: string, action: () => Promise<void>) =>
      limit(action).catch((error) => logError("collector_unreachable", error, { cluster: name }));
    const retire = async (name: string) => {
      await collectorOf(env, name).retire();
      this.stored.delete(name);
      since.delete(name);
    };
    await Promise.all([
      ...this.names
        .filter((name) => isNewConfig || isOverdue(name))
        .map((name) => call(name, () => collectorOf(env, name).refreshSoon(0))),
      ...gone.map((name) => call(name, () => retire(name))),
    ]);

    if (!isNewConfig && gone.length === 0) return;
    for (const name of this.names) since.set(name, since.get(name) ?? now);
    kv.put("roll", { fingerprint: fingerprintOf(env), since: [...since] } satisfies Roll);
  }
}
