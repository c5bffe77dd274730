import { RpcTarget } from "cloudflare:workers";
import type * as z from "zod";
import type { Precursor, TargetReport } from "../../shared/status/operator-model.ts";
import type { Interval } from "../../shared/time.ts";
import type { polledEvents } from "../collector/deployments.ts";
import type { JournalContext } from "./context.ts";

export const DEPLOYMENTS_SCHEMA = "";

/** The tables that a backup holds, each with what an imported row must be. */
export const DEPLOYMENTS_BACKUP: Record<string, z.ZodType> = {};

export class Deployments extends RpcTarget {
  constructor(readonly context: JournalContext) {
    super();
  }

  /** Runs in the transaction that stores a Collector's report. */
  recordPolled(_cluster: string, _events: ReturnType<typeof polledEvents>, _now: number): void {}

  /** The deployments of a period that touched these targets, for an incident that began at its end. */
  precursors(_targets: TargetReport[], _period: Interval): Precursor[] {
    return [];
  }

  /** Called once each refresh interval. */
  tick(_now: number): void {}

  /** Called once a day. */
  prune(_now: number): void {}
}
