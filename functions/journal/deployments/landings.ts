import type { FleetReads } from "../../../shared/applications/landing.ts";
import {
  isSyncFailure,
  landingWhenExpired,
  landingWhenReplaced,
  StoredLanding,
  verifyLanding,
} from "../../../shared/applications/verify.ts";
import { type DeploymentRecord, toDeployment } from "../../../shared/deployments/fold.ts";
import { isFailure, outcomeOf } from "../../../shared/deployments/model.ts";
import { touches } from "../../../shared/deployments/precursors.ts";
import { DAY, HOUR } from "../../../shared/lib/time.ts";
import type { TargetReport } from "../../../shared/status/model.ts";
import type { WorkloadStore } from "../applications/workloads.ts";
import type { JournalContext } from "../context.ts";
import { documentRow } from "../documents.ts";
import type { Outbox } from "../notifications/outbox.ts";
import type { DeploymentRecords } from "./records.ts";

// `checked_in` is set while a landing can still change: to its cluster, or to '' if it may be in any.
export const LANDINGS_SCHEMA = `
  CREATE TABLE landings (id TEXT PRIMARY KEY, checked_in TEXT, body TEXT NOT NULL) STRICT, WITHOUT ROWID;
  CREATE INDEX landings_being_checked ON landings (checked_in) WHERE checked_in IS NOT NULL;
  CREATE TRIGGER landing_of_deleted AFTER DELETE ON deployments BEGIN DELETE FROM landings WHERE id = OLD.id; END;`;

export const LandingRow = documentRow(StoredLanding);

const ANY_CLUSTER = "";
/** A deployment that has not landed is checked for this long after the last news of it. */
const CHECKED_FOR = 7 * DAY;
/** A deployment that ended longer ago than this, when Fleetlamp first hears of it, is history. */
const NEWS_FOR = HOUR;
/** Other calls to the Journal wait while it checks, so it stops for them after this many. */
const CHECKS_A_SLICE = 100;

export interface LandingSources {
  workloads: WorkloadStore;
  outbox: Outbox;
  components(): { id: string; targets: TargetReport[] }[];
}

/** What a Collector's report has news of. */
export interface ReportedNews {
  clusters: string[];
  applications: string[];
}

/** Whether each deployment landed. The workloads move on, so this cannot be worked out again, and backups hold it. */
export class Landings {
  /** The ids to check next. A restart loses them, and the Journal's next round queues them again. */
  private readonly queue = new Set<string>();

  constructor(
    private readonly context: JournalContext,
    private readonly records: DeploymentRecords,
    private readonly sources: LandingSources,
  ) {}

  /** For a deployment whose sender has said something new. Only the latest of an object can be checked. */
  follow(record: DeploymentRecord, now: number): void {
    const { id, cluster = ANY_CLUSTER, finishedAt = now } = record;
    const before = this.read(id);
    if (before?.state === "landed" && !before.checked && !isSyncFailure(record)) return;
    const historic = now - finishedAt > NEWS_FOR || undefined;
    this.write(id, cluster, { ...(before?.landing ?? { state: "unknown", historic }), heardAt: now });
    this.queue.add(id);
    const previous = this.records.idBefore(id);
    if (previous !== undefined) this.queue.add(previous);
  }

  /** Queues the landings that a report may have changed, or else all that are open. False if there are none. */
  recheck(affected?: ReportedNews): boolean {
    const { sql } = this.context;
    const rows = affected
      ? sql.exec<{ id: string }>(
          `SELECT id FROM landings WHERE checked_in IN (SELECT value FROM json_each(?1))
           UNION ALL SELECT landings.id FROM landings CROSS JOIN deployments USING (id) WHERE checked_in = ?2
             AND (body ->> 'state' = 'pending' OR application IN (SELECT value FROM json_each(?3)))`,
          JSON.stringify(affected.clusters),
          ANY_CLUSTER,
          JSON.stringify(affected.applications),
        )
      : sql.exec<{ id: string }>("SELECT id FROM landings WHERE checked_in IS NOT NULL");
    for (const { id } of rows) this.queue.add(id);
    return this.queue.size > 0;
  }

  /** Call it in a transaction. False while more are queued. */
  checkSlice(now: number): boolean {
    if (this.queue.size === 0) return true;
    const freshness = this.sources.workloads.freshness(now);
    for (const id of [...this.queue].slice(0, CHECKS_A_SLICE)) {
      this.queue.delete(id);
      this.check(id, freshness);
    }
    return this.queue.size === 0;
  }

  /** The deployments that failed and have not been replaced, for up to a week. */
  failures(): DeploymentRecord[] {
    const query = "SELECT id FROM landings WHERE checked_in IS NOT NULL AND body ->> 'announced' = 'failed'";
    const rows = this.context.sql.exec<{ id: string }>(query).toArray();
    return rows.flatMap(({ id }) => {
      const found = this.records.withPhaseOfSender(id);
      return found?.isLatest && !found.record.parentId && !found.record.duplicateOf ? [found.record] : [];
    });
  }

  private check(id: string, freshness: FleetReads): void {
    const { landing: before, checked } = this.read(id) ?? {};
    const found = checked ? this.records.withPhaseOfSender(id) : undefined;
    if (!before || !found) return;

    const { record, senderPhase, isLatest } = found;
    const { now } = freshness;
    const { landing, final } = !isLatest
      ? { landing: landingWhenReplaced(before), final: true }
      : now - before.heardAt > CHECKED_FOR
        ? { landing: landingWhenExpired(before, record, now), final: true }
        : verifyLanding({ ...record, ...senderPhase }, before, this.sources.workloads, freshness);
    const next = { ...landing, announced: this.announce({ ...record, landing }, landing, now) };
    // Nothing more can be learned of a deployment to a cluster that is not in the config.
    const isUnread = record.cluster === undefined && (record.source !== "generic" || record.destination !== undefined);
    const closes = final || (isUnread && !isFailure(record.phase));
    if (closes || JSON.stringify(next) !== JSON.stringify(before))
      this.write(id, closes ? null : (record.cluster ?? ANY_CLUSTER), next);
  }

  /** Tells operators of a failure, and of the landing that ends it. Returns what they now know. */
  private announce(record: DeploymentRecord, { announced, historic }: StoredLanding, now: number) {
    const outcome = outcomeOf(record);
    const news = outcome === "aborted" ? "failed" : outcome === "failed" || outcome === "landed" ? outcome : undefined;
    if (news === undefined || news === announced) return announced;

    // The change may have been seen, and announced, before its sender reported it.
    const isKnown = record.covers?.some(({ id }) => this.read(id)?.landing.announced === news);
    const isOwn = !record.parentId && !record.duplicateOf;
    const endsFailure = () =>
      announced === "failed" || this.read(this.records.idBefore(record.id))?.landing.announced === "failed";
    if (
      !historic &&
      isOwn &&
      !isKnown &&
      this.context.config.notify.length > 0 &&
      (news === "failed" || endsFailure())
    ) {
      const { outbox } = this.sources;
      const components = this.sources
        .components()
        .filter(({ targets }) => targets.some((target) => touches(record, target)))
        .map(({ id }) => id);
      outbox.enqueue({ operators: { type: `deployment.${news}`, deployment: toDeployment(record), components } }, now);
      this.context.changed();
    }
    return news;
  }

  private read(id: string | undefined) {
    const query = "SELECT checked_in, body FROM landings WHERE id = ?";
    const [row] = this.context.sql.exec<{ checked_in: string | null; body: string }>(query, id ?? "");
    const landing: StoredLanding | undefined = row && JSON.parse(row.body);
    return landing && { landing, state: landing.state, checked: row?.checked_in !== null };
  }

  private write(id: string, checkedIn: string | null, landing: StoredLanding): void {
    this.context.sql.exec("INSERT OR REPLACE INTO landings VALUES (?, ?, ?)", id, checkedIn, JSON.stringify(landing));
    this.records.noteChange();
  }
}
