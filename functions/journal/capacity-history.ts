import { RpcTarget } from "cloudflare:workers";
import type * as z from "zod";
import type { CapacitySample } from "../collector/planning.ts";
import type { JournalContext } from "./context.ts";

export const CAPACITY_HISTORY_SCHEMA = "";

/** The tables that a backup holds, each with what an imported row must be. */
export const CAPACITY_HISTORY_BACKUP: Record<string, z.ZodType> = {};

export class CapacityHistory extends RpcTarget {
  constructor(readonly context: JournalContext) {
    super();
  }

  /** Runs in the transaction that stores a Collector's report. */
  record(_cluster: string, _sample: CapacitySample): void {}

  prune(_now: number): void {}
}
