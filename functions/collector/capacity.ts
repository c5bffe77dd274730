import { RpcTarget } from "cloudflare:workers";
import type { Precursor } from "../../shared/status/operator-model.ts";
import type { Interval } from "../../shared/time.ts";
import type { CollectorContext, Refresh } from "./context.ts";

export const CAPACITY_SCHEMA = "";

export interface CapacitySnapshot {
  asOf: number;
}

/** Runs in the transaction that stores a refresh. What it returns goes to KV. */
export function recordCapacity(_context: CollectorContext, refresh: Refresh): CapacitySnapshot {
  return { asOf: refresh.asOf };
}

export class Capacity extends RpcTarget {
  constructor(private readonly context: CollectorContext) {
    super();
  }

  /** For a reader that KV has let down. */
  snapshot(): CapacitySnapshot {
    return { asOf: this.context.observed().asOf };
  }

  /** The capacity events of a period, for an incident that began at its end. */
  precursors(_period: Interval): Precursor[] {
    return [];
  }
}
