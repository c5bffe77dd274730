import type { StoredIncident } from "../../../shared/incidents/incidents.ts";
import { durationSetting, occurrencesOf, type StoredWindow } from "../../../shared/incidents/maintenance.ts";
import { digest } from "../../../shared/lib/hash.ts";
import { iso, RETENTION } from "../../../shared/lib/time.ts";
import type { Override } from "../../../shared/status/model.ts";
import type { Alert } from "../../../shared/status/observations.ts";
import type { JournalContext } from "../context.ts";
import { Documents, documentTable } from "../documents.ts";

export const LEDGER_SCHEMA = ["incidents", "maintenance", "overrides", "alerts"].map(documentTable).join("\n");

/** What people and Alertmanager have said. */
export class IncidentStore {
  readonly incidents: Documents<StoredIncident>;
  readonly maintenance: Documents<StoredWindow>;
  readonly overrides: Documents<Override>;
  readonly alerts: Documents<Alert>;
  private configured: StoredWindow[] | undefined;
  private firstSeen: Map<string, number> | undefined;

  constructor(private readonly context: JournalContext) {
    this.incidents = new Documents(context, "incidents");
    this.maintenance = new Documents(context, "maintenance");
    this.overrides = new Documents(context, "overrides");
    this.alerts = new Documents(context, "alerts");
  }

  /** From the config and from the API. */
  windows(now: number): StoredWindow[] {
    this.configured ??= this.readConfigured(now);
    return [...this.configured, ...this.maintenance.values()];
  }

  prune(now: number): void {
    this.incidents.deleteWhere(
      ({ resolvedAt }) => resolvedAt !== undefined && Date.parse(resolvedAt) < now - RETENTION,
    );
    this.maintenance.deleteWhere((window) => occurrencesOf([window], now).length === 0);
    this.overrides.deleteWhere(({ until }) => Date.parse(until) <= now);
    this.alerts.deleteWhere(({ expiresAt }) => expiresAt <= now);
  }

  /** Feeds need to know when a window last changed. The config does not say, so the time it first appeared is kept. */
  saveConfiguredWindows(now: number): void {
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
        updatedAt: iso(seen.get(digest(window)) ?? now),
      };
    });
  }
}
