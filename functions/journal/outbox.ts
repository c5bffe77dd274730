import { RpcTarget } from "cloudflare:workers";
import type { Announcement } from "../../shared/status/notice.ts";
import type { JournalContext } from "./context.ts";

export const OUTBOX_SCHEMA = "";

export class Outbox extends RpcTarget {
  constructor(readonly context: JournalContext) {
    super();
  }

  /** Runs in the transaction that stores the change, so that the two stand or fall together. */
  enqueue(_announcement: Announcement, _now: number): void {}

  /** Called after each evaluation and each alarm, never awaited, and perhaps while an earlier call still runs. */
  async deliver(_now: number): Promise<void> {}

  prune(_now: number): void {}
}
