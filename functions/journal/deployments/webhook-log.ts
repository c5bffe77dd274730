import type { WebhookConfig } from "../../../shared/config/config.ts";
import type { Delivery, WebhookRefusal, WebhookReport } from "../../../shared/deployments/model.ts";
import { SECOND } from "../../../shared/lib/time.ts";
import { logError } from "../../log.ts";

export const WEBHOOKS_SCHEMA = `
  CREATE TABLE webhooks (
    name TEXT PRIMARY KEY,
    deliveries TEXT NOT NULL DEFAULT '[]',
    refusal TEXT
  ) STRICT, WITHOUT ROWID;`;

const DELIVERIES_KEPT = 10;

/** One row for each webhook: its last deliveries and its last refusal. */
export class WebhookLog {
  private readonly unwritten = new Map<string, Delivery[]>();

  constructor(private readonly sql: SqlStorage) {}

  /** A burst costs one write a second. A crash loses that second's notes, but none of its events. */
  delivered(name: string, delivery: Delivery): void {
    const earlier = this.unwritten.get(name) ?? this.read(name).deliveries;
    if (!this.unwritten.has(name)) setTimeout(() => this.flush(name), SECOND);
    this.unwritten.set(name, [delivery, ...earlier].slice(0, DELIVERIES_KEPT));
  }

  refused(name: string, refusal: WebhookRefusal): void {
    this.write(name, "refusal", refusal);
  }

  report({ name, type, cluster }: WebhookConfig): WebhookReport {
    const { deliveries, lastRefusal } = this.read(name);
    const path = `/hooks/${encodeURIComponent(name)}`;
    return { name, type, cluster, path, deliveries: this.unwritten.get(name) ?? deliveries, lastRefusal };
  }

  /** Forgets the webhooks that have left the config. */
  prune(webhooks: readonly WebhookConfig[]): void {
    const names = JSON.stringify(webhooks.map(({ name }) => name));
    this.sql.exec("DELETE FROM webhooks WHERE name NOT IN (SELECT value FROM json_each(?))", names);
  }

  private flush(name: string): void {
    try {
      this.write(name, "deliveries", this.unwritten.get(name) ?? []);
    } catch (error) {
      logError("deliveries_not_noted", error, { webhook: name });
    }
    this.unwritten.delete(name);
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
