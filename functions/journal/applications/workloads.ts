import {
  eventsOfDeletion,
  happenedBy,
  type StoredManager,
  type StoredWorkload,
  trackWorkload,
} from "../../../shared/applications/changes.ts";
import type { FleetReads, ManagedWorkload } from "../../../shared/applications/landing.ts";
import type { ManagerState } from "../../../shared/applications/managers.ts";
import type { ApplicationQuery } from "../../../shared/applications/model.ts";
import type { StateChanges, StateUpdate } from "../../../shared/applications/updates.ts";
import type { WorkloadLookup } from "../../../shared/applications/verify.ts";
import { hasDirectAccess } from "../../../shared/config/config.ts";
import { type DeploymentEvent, workloadLink } from "../../../shared/deployments/event.ts";
import type { ResourceRef } from "../../../shared/kubernetes/object.ts";
import { groupBy, unique } from "../../../shared/lib/collections.ts";
import type { ClusterReport } from "../../../shared/status/observations.ts";
import { fingerprintOf } from "../../env.ts";
import type { Roster } from "../clusters/roster.ts";
import type { JournalContext } from "../context.ts";
import { Documents, documentTable } from "../documents.ts";

// `home` is the cluster that holds a manager, and `cluster` the one that holds a workload.
export const WORKLOADS_SCHEMA = `
  CREATE TABLE workloads (
    cluster TEXT NOT NULL,
    link TEXT NOT NULL,
    application TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (cluster, link)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX workloads_by_application ON workloads (application);
  CREATE TABLE managers (
    home TEXT NOT NULL,
    link TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (home, link)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE managed_workloads (
    manager TEXT NOT NULL,
    home TEXT NOT NULL,
    cluster TEXT NOT NULL,
    workload TEXT NOT NULL,
    PRIMARY KEY (manager, home, cluster, workload)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX managed_workloads_by_workload ON managed_workloads (cluster, workload);
  ${documentTable("workload_versions")}`;

/** Which of a Collector's updates was stored last, and whether the states are as current as its latest report. */
export interface StatesReceipt {
  version?: string;
  /** The config that they were derived under. It decides which cluster a destination is. */
  config?: string;
  caughtUp: boolean;
}

type Row = { cluster: string; link: string; body: string };

/** The state of every workload and manager in the fleet. The Collectors can send it all again, so no backup holds it. */
export class WorkloadStore implements WorkloadLookup {
  private readonly sql: SqlStorage;
  private readonly versions: Documents<StatesReceipt>;
  private readonly clusters: Set<string>;

  constructor(
    private readonly context: JournalContext,
    private readonly roster: Roster,
  ) {
    this.sql = context.sql;
    this.versions = new Documents(context, "workload_versions");
    this.clusters = new Set(context.config.clusters.filter(hasDirectAccess).map(({ name }) => name));
  }

  /** Call it in the transaction that stores `report`, with the report that this one replaces. */
  receive(cluster: string, update: StateUpdate | undefined, report: ClusterReport, last: ClusterReport | undefined) {
    const before = this.versions.all().get(cluster) ?? { caughtUp: false };
    const applies = update && "version" in update && (update.base === undefined || update.base === before.version);
    const config = fingerprintOf(this.context.env);
    // An update that tells only what happened since an earlier read leaves a gap, unless that read is the one stored.
    const follows = (since: number | undefined) => before.caughtUp && before.config === config && since === last?.asOf;
    const receipt: StatesReceipt = applies
      ? {
          version: update.version,
          config,
          caughtUp: update.complete && (update.since === undefined || follows(update.since)),
        }
      : { ...before, caughtUp: follows(update && "unchangedSince" in update ? update.unchangedSince : report.asOf) };
    if (JSON.stringify(receipt) !== JSON.stringify(before)) this.versions.put(cluster, receipt);
    // In a later part of one refresh, the last report is that refresh's own.
    const previousAt = last?.asOf === report.asOf ? undefined : last?.asOf;
    const { workloads = [], managers = [] } = applies ? update : {};
    return {
      receipt,
      events: applies ? this.apply(cluster, update, report.at, previousAt) : [],
      affected: {
        clusters: unique([cluster, ...managers.map(({ destination }) => destination)]),
        applications: unique(workloads.map(({ application }) => application)),
      },
    };
  }

  freshness(now: number): FleetReads {
    const isCaughtUp = (cluster: string) => this.versions.all().get(cluster)?.caughtUp === true;
    return { config: this.context.config, reports: this.roster.reports(), isCaughtUp, now };
  }

  /** In order, from the first name after `after`. */
  names({ q, cluster, state, limit }: ApplicationQuery, after: string): string[] {
    const rows = this.sql.exec<{ application: string }>(
      `SELECT DISTINCT application FROM workloads INDEXED BY workloads_by_application
       WHERE application > ?1 AND cluster IN (SELECT value FROM json_each(?2)) AND instr(lower(application), lower(?3))
         AND (?4 IS NULL OR body ->> 'state' = ?4)
       ORDER BY application LIMIT ?5`,
      after,
      JSON.stringify([...this.clusters].filter((name) => name === (cluster ?? name))),
      q ?? "",
      state ?? null,
      limit + 1,
    );
    return rows.toArray().map(({ application }) => application);
  }

  ofApplication(name: string, cluster?: string): Map<string, ManagedWorkload[]> {
    const query = `SELECT cluster, link, body FROM workloads INDEXED BY workloads_by_application
      WHERE application = ? ${cluster === undefined ? "" : "AND cluster = ?"} ORDER BY cluster, link`;
    const rows = this.sql.exec<Row>(query, name, ...(cluster === undefined ? [] : [cluster])).toArray();
    const byCluster = [...groupBy(rows, (row) => row.cluster)].filter(([each]) => this.clusters.has(each));
    return new Map(byCluster.map(([each, ofCluster]) => [each, ofCluster.map((row) => this.managed(row))]));
  }

  withLinks(cluster: string, links: readonly string[]): ManagedWorkload[] {
    const query = "SELECT * FROM workloads WHERE cluster = ? AND link IN (SELECT value FROM json_each(?))";
    const rows = this.sql.exec<Row>(query, cluster, JSON.stringify(links));
    return rows.toArray().map((row) => this.managed(row));
  }

  linksManagedBy(cluster: string, manager: ResourceRef): string[] {
    const query = "SELECT workload FROM managed_workloads WHERE manager = ? AND +cluster = ?";
    const rows = this.sql.exec<{ workload: string }>(query, workloadLink(manager), cluster);
    return rows.toArray().map(({ workload }) => workload);
  }

  /** Forgets the clusters that have left the config. */
  prune(): void {
    const stored = this.sql.exec<{ id: string }>("SELECT id FROM workload_versions").toArray();
    for (const { id: cluster } of stored.filter(({ id }) => !this.clusters.has(id))) {
      this.clear(cluster);
      this.versions.delete(cluster);
    }
  }

  private managed({ cluster, link, body }: Row): ManagedWorkload {
    return { ...JSON.parse(body), managers: this.managersOf(cluster, link) };
  }

  private managersOf(cluster: string, link: string): StoredManager[] {
    const rows = this.sql.exec<{ body: string }>(
      `SELECT body FROM managed_workloads AS w JOIN managers AS m ON m.home = w.home AND m.link = w.manager
       WHERE w.cluster = ? AND w.workload = ?`,
      cluster,
      link,
    );
    return Array.from(rows, ({ body }): StoredManager => JSON.parse(body)).filter(({ home }) =>
      this.clusters.has(home),
    );
  }

  private apply(cluster: string, changes: StateChanges, now: number, previousAt?: number): DeploymentEvent[] {
    const { sql } = this;
    if (changes.base === undefined) this.clear(cluster);
    const ended = changes.removed.flatMap((link) => {
      const rows = sql.exec<Row>("DELETE FROM workloads WHERE cluster = ? AND link = ? RETURNING body", cluster, link);
      const events = rows.toArray().flatMap(({ body }) => eventsOfDeletion(JSON.parse(body), cluster, now));
      sql.exec("DELETE FROM managers WHERE home = ? AND link = ?", cluster, link);
      sql.exec("DELETE FROM managed_workloads WHERE manager = ? AND home = ?", link, cluster);
      return events;
    });
    for (const manager of changes.managers) this.putManager(cluster, manager, now);
    const changed = changes.workloads.flatMap((workload) => {
      const link = workloadLink(workload.ref);
      const [row] = sql.exec<Row>("SELECT body FROM workloads WHERE cluster = ? AND link = ?", cluster, link);
      const before: StoredWorkload | undefined = row && JSON.parse(row.body);
      const managers = () => this.managersOf(cluster, link).map(({ ref }) => ref);
      const { stored, events } = trackWorkload(before, workload, { cluster, now, previousAt, managers });
      // Setting only the body leaves the index alone, which saves a row write.
      const statement =
        before?.application === stored.application
          ? "UPDATE workloads SET body = ?4 WHERE cluster = ?1 AND link = ?2 AND application = ?3"
          : "INSERT OR REPLACE INTO workloads VALUES (?, ?, ?, ?)";
      sql.exec(statement, cluster, link, stored.application, JSON.stringify(stored));
      return events;
    });
    return [...ended, ...changed];
  }

  private putManager(home: string, { workloads, ...manager }: ManagerState, now: number): void {
    const { sql } = this;
    const link = workloadLink(manager.ref);
    const isNew = sql.exec("SELECT 1 FROM managers WHERE home = ? AND link = ?", home, link).toArray().length === 0;
    const stored: StoredManager = { ...manager, home, changedAt: isNew ? happenedBy(manager.changedAt, now) : now };
    const upsert = "INSERT INTO managers VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body";
    sql.exec(upsert, home, link, JSON.stringify(stored));
    const bindings = [link, home, manager.destination, JSON.stringify(workloads)];
    sql.exec(
      `DELETE FROM managed_workloads WHERE manager = ?1 AND home = ?2
         AND (cluster != ?3 OR workload NOT IN (SELECT value FROM json_each(?4)))`,
      ...bindings,
    );
    sql.exec("INSERT OR IGNORE INTO managed_workloads SELECT ?1, ?2, ?3, value FROM json_each(?4)", ...bindings);
  }

  private clear(cluster: string): void {
    this.sql.exec("DELETE FROM workloads WHERE cluster = ?", cluster);
    this.sql.exec(
      "DELETE FROM managed_workloads WHERE manager IN (SELECT link FROM managers WHERE home = ?1) AND home = ?1",
      cluster,
    );
    this.sql.exec("DELETE FROM managers WHERE home = ?", cluster);
  }
}
