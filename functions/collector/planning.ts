import { RpcTarget } from "cloudflare:workers";
import type { CollectorContext, Refresh } from "./context.ts";

export interface CapacitySample {
  at: number;
}

/** Handed to the Journal's capacity history after each refresh. */
export function sampleCapacity(refresh: Refresh): CapacitySample | undefined {
  return { at: refresh.asOf };
}

export class Planning extends RpcTarget {
  constructor(readonly context: CollectorContext) {
    super();
  }
}
