import type { DeploymentEvent } from "../../shared/deployments/event.ts";
import { POLLED_KINDS, pollEvents } from "../../shared/deployments/polled.ts";
import { digest } from "../../shared/lib/hash.ts";
import type { Change, Changes, Inventory } from "../../shared/resources/inventory.ts";
import { type Kind, kindKey, type ResourceRecord } from "../../shared/resources/kind.ts";
import { logError } from "../log.ts";
import { deleteLong, getLong, putLong } from "../long-values.ts";
import type { CollectorContext, Refresh } from "./context.ts";

/** One row: a digest of the names by which destinations were last matched to clusters. */
export const POLLING_SCHEMA = "CREATE TABLE destinations (id INTEGER PRIMARY KEY, digest TEXT NOT NULL) STRICT;";

const KEY = "unsent";
/** Past these limits the oldest are dropped, and a resend of every object's current state makes up for them. */
const MOST_EVENTS = 5000;
const MOST_BATCHES = 20;
/** An Application has an event for each entry of its history, and the Journal's other callers wait while it stores them. */
const OBJECTS_IN_A_PART = 50;

/** One refresh's changes to the objects that deployments are read from, by kind. */
interface ChangeBatch {
  at: number;
  changes: Record<string, readonly Change[]>;
}

interface ResendPart {
  events: DeploymentEvent[];
  isLast: boolean;
}

interface Unsent {
  events: DeploymentEvent[];
  /** Changes that could not be turned into events. Each refresh tries them again. */
  failed: ChangeBatch[];
  /** The Journal also needs the current state of every object. That is read from the records, and not queued. */
  resendAll: boolean;
}

/** The deployment events that the Journal has not acknowledged yet. A refresh without any writes nothing here. */
export class EventQueue {
  /** The parts of a resend that this refresh has yet to deliver. */
  private parts: Generator<ResendPart> | undefined;

  constructor(
    private readonly context: CollectorContext,
    private readonly kv: SyncKvStorage,
  ) {}

  /** Call it in the transaction that advances the cursors, so that no change is passed without being queued. */
  add({ inventory, changes, asOf }: Refresh): void {
    const before = this.load();
    const unsent: Unsent = { ...before, failed: [] };
    unsent.resendAll ||= POLLED_KINDS.some((kind) => changes.continuity(kind) === "initial");
    const changed = POLLED_KINDS.filter((kind) => changes.of(kind).length > 0);
    const latest = { at: asOf, changes: Object.fromEntries(changed.map((kind) => [kindKey(kind), changes.of(kind)])) };

    for (const batch of [...before.failed, latest]) {
      try {
        if (this.destinationsChanged()) unsent.resendAll = true;
        unsent.events = unsent.events.concat(this.poll(inventory, batch.at, changesIn(batch)));
      } catch (error) {
        this.log(error);
        if (Object.keys(batch.changes).length > 0) unsent.failed.push(batch);
      }
    }
    this.save({
      events: unsent.events.slice(-MOST_EVENTS),
      failed: unsent.failed.slice(-MOST_BATCHES),
      resendAll: unsent.resendAll || unsent.events.length > MOST_EVENTS || unsent.failed.length > MOST_BATCHES,
    });
  }

  get isResending(): boolean {
    return this.parts !== undefined;
  }

  requestResend(): void {
    this.parts = undefined;
    this.save({ ...this.load(), resendAll: true });
  }

  /** The events to deliver. Call `acknowledge` once the Journal has stored them. */
  peek(refresh: Refresh | undefined): { events: DeploymentEvent[]; acknowledge(): void } {
    const { events, failed, resendAll } = this.load();
    const current = resendAll && refresh ? this.nextPart(refresh) : undefined;
    return {
      events: events.concat(current?.events ?? []),
      acknowledge: () => this.save({ events: [], failed, resendAll: resendAll && !current?.isLast }),
    };
  }

  private nextPart(refresh: Refresh): ResendPart | undefined {
    const parts = this.parts ?? this.currentEvents(refresh);
    this.parts = undefined;
    try {
      const part: ResendPart | undefined = parts.next().value;
      if (part && !part.isLast) this.parts = parts;
      return part;
    } catch (error) {
      this.log(error);
      return undefined;
    }
  }

  /** Reports every object as if it had just been created. */
  private *currentEvents({ inventory, asOf }: Refresh): Generator<ResendPart> {
    let changes: Record<string, Change[]> = {};
    let objects = 0;
    const take = (isLast: boolean) => {
      const events = this.poll(inventory, asOf, changesIn({ at: asOf, changes }));
      changes = {};
      return { events, isLast };
    };
    for (const kind of POLLED_KINDS) {
      for (const after of inventory.scan(kind)) {
        changes[kindKey(kind)] = [...(changes[kindKey(kind)] ?? []), { after }];
        if (++objects % OBJECTS_IN_A_PART === 0) yield take(false);
      }
    }
    yield take(true);
  }

  private poll(inventory: Inventory, now: number, changes: Changes): DeploymentEvent[] {
    const { cluster, config } = this.context;
    return pollEvents({ inventory, changes, cluster: cluster.name, clusters: config.clusters, now });
  }

  /** A new cluster or alias may match deployments that had no cluster before. */
  private destinationsChanged(): boolean {
    const { sql, config } = this.context;
    const names = digest(config.clusters.map(({ name, url, aliases }) => [name, url, aliases]));
    const upsert = "INSERT INTO destinations VALUES (1, ?1) ON CONFLICT DO UPDATE SET digest = ?1 WHERE digest <> ?1";
    return sql.exec(upsert, names).rowsWritten > 0;
  }

  private load(): Unsent {
    return getLong<Unsent>(this.kv, KEY) ?? { events: [], failed: [], resendAll: false };
  }

  private save(unsent: Unsent): void {
    if (unsent.events.length > 0 || unsent.failed.length > 0 || unsent.resendAll) putLong(this.kv, KEY, unsent);
    else deleteLong(this.kv, KEY);
  }

  private log(error: unknown): void {
    logError("deployments_failed", error, { cluster: this.context.cluster.name });
  }
}

const changesIn = ({ changes }: ChangeBatch): Changes => ({
  // A kind's changes are made of that kind's records.
  of: <R extends ResourceRecord>(kind: Kind<R>) => (changes[kindKey(kind)] ?? []) as Change<R>[],
  continuity: () => "watched",
});
