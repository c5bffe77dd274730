import { isOpen, type StoredIncident } from "../../../shared/incidents/incidents.ts";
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

  constructor(private readonly context: JournalContext) {
    this.incidents = new Documents(context, "incidents");
    this.maintenance = new Documents(context, "maintenance");
    this.overrides = new Documents(context, "overrides");
    this.alerts = new Documents(context, "alerts");
  }

  openIncidents(): StoredIncident[] {
    return this.incidents.values().filter(isOpen);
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

  /** Feeds need to know when a window last changed, and the config does not say. */
  private readConfigured(now: number): StoredWindow[] {
    const { config, kv } = this.context;
    const known = kv.get<Map<string, number>>("windowsSeen") ?? new Map<string, number>();
    const seen = new Map(config.maintenance.map((window) => [digest(window), known.get(digest(window)) ?? now]));
    if ([...seen.keys()].join() !== [...known.keys()].join()) kv.put("windowsSeen", seen);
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
