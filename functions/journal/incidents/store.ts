import type { StoredIncident } from "../../../shared/incidents/incidents.ts";
import type { Override } from "../../../shared/status/model.ts";
import type { Alert } from "../../../shared/status/observations.ts";
import type { JournalContext } from "../context.ts";
import { Documents, documentTable } from "../documents.ts";

export const LEDGER_SCHEMA = ["incidents", "maintenance", "overrides", "alerts"].map(documentTable).join("\n");

/** What people and Alertmanager have said. */
export class IncidentStore {
  readonly incidents: Documents<StoredIncident>;
  readonly overrides: Documents<Override>;
  readonly alerts: Documents<Alert>;

  constructor(private readonly context: JournalContext) {
    this.incidents = new Documents(context, "incidents");
    this.overrides = new Documents(context, "overrides");
    this.alerts = new Documents(context, "alerts");
  }

  prune(now: number): void {
    this.incidents.deleteWhere(
      ({ resolvedAt }) => resolvedAt !== undefined && Date.parse(resolvedAt) < now - this.context.config.retention,
    );
    this.overrides.deleteWhere(({ until }) => Date.parse(until) <= now);
    this.alerts.deleteWhere(({ expiresAt }) => expiresAt <= now);
  }
}
