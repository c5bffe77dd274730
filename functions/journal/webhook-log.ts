import type { WebhookConfig } from "../../shared/config/config.ts";
import type { Delivery, Refusal, WebhookReport } from "../../shared/deployments/model.ts";

export const WEBHOOKS_SCHEMA = `
  CREATE TABLE webhooks (
    name TEXT PRIMARY KEY,
    deliveries TEXT NOT NULL DEFAULT '[]',
    refusal TEXT
  ) STRICT, WITHOUT ROWID;`;

const DELIVERIES_KEPT = 10;

/** One row for each webhook: its last deliveries and its last refusal. */
export class WebhookLog {
  constructor(private readonly sql: SqlStorage) {}

  delivered(name: string, delivery: Delivery): void {
    const deliveries = [delivery, ...this.read(name).deliveries].slice(0, DELIVERIES_KEPT);
    this.write(name, "deliveries", deliveries);
  }

  refused(name: string, refusal: Refusal): void {
    this.write(name, "refusal", refusal);
  }

  report({ name, type, cluster }: WebhookConfig): WebhookReport {
    return { name, type, cluster, path: `/hooks/${encodeURIComponent(name)}`, ...this.read(name) };
  }

  /** Forgets the webhooks that have left the config. */
  prune(webhooks: readonly WebhookConfig[]): void {
    const names = JSON.stringify(webhooks.map(({ name }) => name));
    this.sql.exec("DELETE FROM webhooks WHERE name NOT IN (SELECT value FROM json_each(?))", names);
  }

  private read(name: string): Pick<WebhookReport, "deliveries" | "lastRefusal"> {
    const query = "SELECT deliveries, refusal FROM webhooks WHERE name = ?";
    const [row] = this.sql.exec<{ deliveries: string; refusal: string | null }>(query, name);
    return {
      deliveries: row ? JSON.parse(row.deliveries) : [],
      lastRefusal: row?.refusal ? JSON.parse(row.refusal) : undefined,
    };
  }

  private write(name: string, column: "deliveries" | "refusal", value: object): void {
    this.sql.exec(
      `INSERT INTO webhooks (name, ${column}) VALUES (?, ?) ON CONFLICT DO UPDATE SET ${column} = excluded.${column}`,
      name,
      JSON.stringify(value),
    );
  }
}
