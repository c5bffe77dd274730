import { RpcTarget } from "cloudflare:workers";
import type { Heartbeat } from "../../../shared/status/observations.ts";
import type { JournalContext } from "../context.ts";
import { Documents, documentTable } from "../documents.ts";

export const HEARTBEATS_SCHEMA = documentTable("heartbeats");

/** When each webhook of the type heartbeat was last called. */
export class Heartbeats extends RpcTarget {
  private readonly stored: Documents<Heartbeat>;

  constructor(private readonly context: JournalContext) {
    super();
    this.stored = new Documents(context, "heartbeats");
  }

  all(): ReadonlyMap<string, Heartbeat> {
    return this.stored.all();
  }

  receive(webhook: string): void {
    const now = Date.now();
    this.stored.put(webhook, { watchedSince: this.all().get(webhook)?.watchedSince ?? now, lastAt: now });
    this.context.changed();
  }

  /**
   * Called at the start of each round. Starts the clock for the webhooks that are new in the config, forgets those that
   * have left it, and notes a long pause since the last round.
   */
  reconcile(now: number, lastRoundAt = now): void {
    const { webhooks, staleAfter } = this.context.config;
    const names = webhooks.filter(({ type }) => type === "heartbeat").map(({ name }) => name);
    this.stored.deleteWhere((_, name) => !names.includes(name));
    for (const name of names) {
      const known = this.all().get(name);
      if (!known) this.stored.put(name, { watchedSince: now });
      else if (now - lastRoundAt > staleAfter)
        this.stored.put(name, { ...known, downtime: { start: lastRoundAt, end: now } });
    }
  }
}
