import pLimit from "p-limit";
import { clusterAt } from "../../../shared/config/aliases.ts";
import { hasDirectAccess } from "../../../shared/config/config.ts";
import { type ResourceRef, refKey } from "../../../shared/kubernetes/object.ts";
import { unique } from "../../../shared/lib/collections.ts";
import { RECHECK_DELAY } from "../../../shared/status/checks.ts";
import type { ClusterReport } from "../../../shared/status/observations.ts";
import { fingerprintOf } from "../../env.ts";
import { logError } from "../../log.ts";
import { collectorOf } from "../../objects.ts";
import type { JournalContext } from "../context.ts";
import { Reports } from "./reports.ts";

/** Stored under the key "roll". */
interface RunningCollectors {
  fingerprint: string;
  /** Each cluster that has a Collector, and since when. */
  since: [string, number][];
}

interface Placed {
  destination: string;
  ref: ResourceRef;
}

/** The clusters that are collected, and the latest report of each. */
export class Roster {
  private readonly stored: Reports;
  private readonly names: string[];

  constructor(private readonly context: JournalContext) {
    this.stored = new Reports(context);
    this.names = context.config.clusters.filter(hasDirectAccess).map(({ name }) => name);
  }

  reports(): Map<string, ClusterReport> {
    const wanted = new Set(this.names);
    return new Map([...this.stored.all()].filter(([name]) => wanted.has(name)));
  }

  receive(cluster: string, report: ClusterReport): void {
    this.stored.put(cluster, report);
  }

  /** When /healthz starts to fail. A Collector also reports that its cluster is down, so silence means it has stopped. */
  collectingUntil(now: number): number {
    const { staleAfter, requestTimeout } = this.context.config;
    const since = new Map(this.context.kv.get<RunningCollectors>("roll")?.since);
    const heard = this.names.map((name) => this.stored.all().get(name)?.at ?? since.get(name) ?? now);
    return Math.min(now + staleAfter, ...heard.map((at) => at + staleAfter + requestTimeout));
  }

  /** The workloads that GitOps objects in other clusters deploy to this one. */
  managedOn(cluster: string): ResourceRef[] {
    const placed = [...this.reports()].flatMap(([home, report]) => this.placedElsewhere(home, report));
    return placed.flatMap(({ destination, ref }) => (destination === cluster ? [ref] : []));
  }

  /** The clusters to which this report deploys workloads that the last one did not, and which must be read again. */
  newDestinations(home: string, report: ClusterReport): string[] {
    const keyOf = ({ destination, ref }: Placed) => `${destination} ${refKey(ref)}`;
    const known = new Set(this.placedElsewhere(home, this.stored.all().get(home)).map(keyOf));
    const added = this.placedElsewhere(home, report).filter((placed) => !known.has(keyOf(placed)));
    return unique(added.map(({ destination }) => destination)).filter((name) => this.names.includes(name));
  }

  /** Asks the Collectors of these clusters to read them again within seconds. */
  async recheck(clusters: readonly string[]): Promise<void> {
    const collected = clusters.filter((name) => this.names.includes(name));
    await Promise.all(collected.map((name) => collectorOf(this.context.env, name).refreshSoon(RECHECK_DELAY)));
  }

  /** Starts the Collectors that are new or overdue, and retires those whose cluster has left the config. */
  async reconcile(now: number): Promise<void> {
    const { env, kv, config } = this.context;
    const running = kv.get<RunningCollectors>("roll");
    const since = new Map(running?.since);
    const isNewConfig = running?.fingerprint !== fingerprintOf(env);
    // A report from the future means that the clock was set back, and left the Collector's alarm far ahead.
    const isOverdue = (name: string) => Math.abs(now - (this.stored.all().get(name)?.at ?? 0)) > 2 * config.refresh;
    // A Collector of the last config may still report after it has been retired.
    const gone = unique([...since.keys(), ...this.stored.all().keys()]).filter((name) => !this.names.includes(name));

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
    kv.put("roll", { fingerprint: fingerprintOf(env), since: [...since] } satisfies RunningCollectors);
  }

  private placedElsewhere(home: string, report: ClusterReport | undefined): Placed[] {
    return Object.values(report?.sightings ?? {}).flatMap(({ manages }) => {
      const destination = manages && clusterAt(manages.destination, this.context.config.clusters, home);
      return manages && destination && destination !== home
        ? manages.workloads.map((ref) => ({ destination, ref }))
        : [];
    });
  }
}
