import * as z from "zod";
import { durationSetting, plannedTimes, type StoredWindow } from "../../../shared/incidents/maintenance.ts";
import { StoredOccurrence, splitSettled } from "../../../shared/incidents/occurrences.ts";
import { digest } from "../../../shared/lib/hash.ts";
import { iso } from "../../../shared/lib/time.ts";
import type { JournalContext } from "../context.ts";
import { Documents, documentRow } from "../documents.ts";

export const OCCURRENCES_SCHEMA = `
  CREATE TABLE occurrences (
    id TEXT PRIMARY KEY, window_id TEXT NOT NULL, end INTEGER NOT NULL, running INTEGER NOT NULL,
    size INTEGER NOT NULL, body TEXT NOT NULL
  ) STRICT;
`;

export const OccurrenceRow = documentRow(StoredOccurrence).extend({ window_id: z.string(), end: z.int() });

/** How many characters of past occurrences are read into memory. The public model has room for half as many. */
const MOST_TEXT_READ = 4_000_000;

/** Maintenance windows, from the config and from the API, and the occurrences that have started. */
export class WindowStore {
  /** A config window is here only once a person has posted to it or skipped a date, and only those fields count. */
  private readonly stored: Documents<StoredWindow>;
  private configured: StoredWindow[] | undefined;
  private firstSeen: Map<string, number> | undefined;
  private cache: { generation: number; occurrences: Map<string, StoredOccurrence> } | undefined;
  private lastSplit: (ReturnType<typeof splitSettled> & { of: unknown }) | undefined;

  constructor(private readonly context: JournalContext) {
    this.stored = new Documents(context, "maintenance");
  }

  all(now: number): StoredWindow[] {
    this.configured ??= this.readConfigured(now);
    const configured = this.configured.map((window) => {
      const { updates, skipped, version } = this.stored.all().get(window.id) ?? window;
      return { ...window, updates, skipped, version };
    });
    return [...configured, ...this.stored.values().filter(({ origin }) => origin === "api")];
  }

  put(window: StoredWindow): void {
    this.stored.put(window.id, window);
    this.lastSplit = undefined;
  }

  delete(id: string): void {
    this.stored.delete(id);
    this.lastSplit = undefined;
  }

  /** The running ones, each window's latest, and as many of the others as fit, newest first. */
  occurrences(): ReadonlyMap<string, StoredOccurrence> {
    const generation = this.context.generation();
    if (this.cache?.generation !== generation) {
      const rows = this.context.sql.exec<{ id: string; body: string }>(
        `SELECT id, body FROM occurrences WHERE id IN (
           SELECT id FROM (
             SELECT id, running, sum(size) OVER (ORDER BY end DESC, id) AS total,
               row_number() OVER (PARTITION BY window_id ORDER BY end DESC) AS place
             FROM occurrences
           ) WHERE running OR place = 1 OR total <= ?
         )`,
        MOST_TEXT_READ,
      );
      this.cache = { generation, occurrences: new Map(rows.toArray().map(({ id, body }) => [id, JSON.parse(body)])) };
    }
    return this.cache.occurrences;
  }

  /** The same occurrences, as those that a step needs and those that it does not. */
  split(now: number) {
    const occurrences = this.occurrences();
    if (this.lastSplit?.of !== occurrences)
      this.lastSplit = { ...splitSettled(this.all(now), occurrences.values()), of: occurrences };
    return this.lastSplit;
  }

  record(occurrences: readonly StoredOccurrence[]): void {
    for (const occurrence of occurrences) {
      const { id, window, end, status } = occurrence;
      const body = JSON.stringify(occurrence);
      const row = [id, window, Date.parse(end), Number(status === "in_progress"), body.length, body];
      this.context.sql.exec("INSERT OR REPLACE INTO occurrences VALUES (?, ?, ?, ?, ?, ?)", ...row);
      this.cache?.occurrences.set(id, occurrence);
      this.lastSplit = undefined;
    }
  }

  eraseOccurrences(window: string): void {
    this.context.sql.exec("DELETE FROM occurrences WHERE window_id = ?", window);
    this.cache = undefined;
  }

  prune(now: number): void {
    const current = new Set(this.all(now).map(({ id }) => id));
    const kept = { start: now - this.context.config.retention, end: Number.MAX_SAFE_INTEGER };
    this.stored.deleteWhere(
      (window) => !current.has(window.id) || (!window.repeat && plannedTimes(window, kept).length === 0),
    );
    this.context.sql.exec("DELETE FROM occurrences WHERE end <= ?", kept.start);
    this.cache = undefined;
  }

  /** The config does not say when a window last changed, so the time at which it first appeared is kept. */
  saveFirstSeen(now: number): void {
    const { kv } = this.context;
    const stored = kv.get<Map<string, number>>("windowsSeen") ?? new Map<string, number>();
    const seen = this.windowsFirstSeen(now);
    if ([...seen.keys()].join() !== [...stored.keys()].join()) kv.put("windowsSeen", seen);
  }

  private windowsFirstSeen(now: number): Map<string, number> {
    const { config, kv } = this.context;
    if (!this.firstSeen) {
      const stored = kv.get<Map<string, number>>("windowsSeen");
      this.firstSeen = new Map(
        config.maintenance.map((window) => [digest(window), stored?.get(digest(window)) ?? now]),
      );
    }
    return this.firstSeen;
  }

  private readConfigured(now: number): StoredWindow[] {
    const { config } = this.context;
    const seen = this.windowsFirstSeen(now);
    return config.maintenance.map((window, index, all) => {
      const twins = all.slice(0, index).filter(({ title, start }) => title === window.title && start === window.start);
      return {
        ...window,
        id: digest([window.title, window.start, twins.length], 12),
        duration: durationSetting(window.duration),
        origin: "config",
        version: 1,
        updatedAt: iso(seen.get(digest(window)) ?? now),
      };
    });
  }
}
