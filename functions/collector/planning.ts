import { RpcTarget } from "cloudflare:workers";
import { iso, isStale } from "../../shared/lib/time.ts";
import { fit } from "../../shared/planning/fit.ts";
import { sampleLevels } from "../../shared/planning/history/sample.ts";
import type { Template } from "../../shared/planning/manifest/template.ts";
import type { FitReport, Levels, ManifestNotes, ResilienceReport } from "../../shared/planning/model.ts";
import { resilience } from "../../shared/planning/resilience/resilience.ts";
import { type ClusterOutcome, clusterScenario } from "../../shared/planning/scenarios/cluster-scenario.ts";
import type { ClusterQuestion } from "../../shared/planning/scenarios/demand.ts";
import { counterpartsOf } from "../../shared/planning/scenarios/failover.ts";
import { type WorkloadSize, workloadSizes } from "../../shared/planning/scenarios/workloads.ts";
import { clusterOf } from "../../shared/planning/scheduling/cluster.ts";
import type { Inventory } from "../../shared/resources/inventory.ts";
import type { CollectorContext, Refresh } from "./context.ts";

export interface CapacitySample {
  at: number;
  levels: Levels;
}

/** Handed to the Journal's capacity history after each refresh. */
export function sampleCapacity({ inventory, asOf }: Refresh): CapacitySample | undefined {
  const levels = sampleLevels(inventory);
  return levels && { at: asOf, levels };
}

/** Questions that are asked seldom, and so are answered on demand from the stored records. */
export class Planning extends RpcTarget {
  constructor(private readonly context: CollectorContext) {
    super();
  }

  fit(template: Template & ManifestNotes): FitReport {
    return this.#answer((inventory) => fit(template, inventory));
  }

  resilience(): ResilienceReport {
    return this.#answer(resilience);
  }

  scenario(question: ClusterQuestion) {
    return this.#answer((inventory): ClusterOutcome => clusterScenario(question, inventory));
  }

  workloads() {
    return this.#answer((inventory) => ({ workloads: workloadSizes(clusterOf(inventory)) }));
  }

  counterparts(lost: WorkloadSize[]) {
    return this.#answer((inventory) => ({ found: counterpartsOf(lost, workloadSizes(clusterOf(inventory))) }));
  }

  #answer<T>(question: (inventory: Inventory) => T) {
    const { inventory, asOf } = this.context.observed();
    const stale = isStale(asOf, { now: Date.now(), staleAfter: this.context.config.staleAfter });
    return { asOf: iso(asOf), stale, ...question(inventory) };
  }
}
