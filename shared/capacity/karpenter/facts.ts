import { parseAmounts } from "../../kubernetes/amounts.ts";
import { formatQuantity, percentOf, ZERO } from "../../kubernetes/quantity.ts";
import type { Requirement } from "../../kubernetes/selectors.ts";
import type { NodePool } from "../../resources/karpenter/kinds.ts";
import type { LimitPressure } from "../model/ledger.ts";
import type { PoolFact } from "../model/pools.ts";

const PRESSING_PERCENT = 80;

export function limitPressureOf({ limits, provisioned }: NodePool): LimitPressure[] {
  if (!provisioned) return [];
  const used = parseAmounts(provisioned);
  return [...parseAmounts(limits)].map(([resource, limit]) => {
    const taken = used.get(resource) ?? ZERO;
    return {
      resource,
      provisioned: formatQuantity(taken),
      limit: formatQuantity(limit),
      percent: percentOf(taken, limit),
      overLimit: taken.nanos > limit.nanos,
    };
  });
}

export function factsOf(pool: NodePool): PoolFact[] {
  const facts: PoolFact[] = limitPressureOf(pool)
    .filter(({ percent = 0, overLimit }) => overLimit || percent >= PRESSING_PERCENT)
    .map(({ resource, provisioned, limit, percent = 0, overLimit }) => ({
      code: "configured_limit_pressure",
      summary: overLimit ? `Over its ${resource} limit` : `At ${Math.floor(percent)}% of its ${resource} limit`,
      detail: `${provisioned} of ${limit} is provisioned. Karpenter adds no node that would pass the limit.`,
      sourcePaths: [`spec.limits.${resource}`, `status.resources.${resource}`],
    }));

  const accelerator = pool.configuration.requirements.find(asksForAccelerator);
  if (!accelerator) return facts;
  const declared = {
    code: "declared_accelerator_pool",
    summary: "Provisions nodes with accelerators",
    detail: `Its requirement on ${accelerator.key} says so.`,
    sourcePaths: ["spec.template.spec.requirements"],
  };
  return [...facts, declared];
}

const GPU_KEY =
  /^(karpenter\.k8s\.aws\/instance-gpu-|karpenter\.azure\.com\/sku-gpu-|nvidia\.com\/gpu\.|cloud\.google\.com\/gke-accelerator$)/;
const MACHINE_KEY = /\/(instance-(type|family|category)|sku-(name|family))$/;
const ACCELERATED_MACHINE = /^((p|g|trn|inf|dl)(\d|$)|(a2|a3|a4|a4x)(-|$)|Standard_N|N[A-Z]*$)/;
/** Google's shared-core machine, whose name looks like one of Amazon's G series of GPU machines. */
const NOT_ACCELERATED = "g1-small";

function asksForAccelerator({ key, operator, values = [] }: Requirement): boolean {
  // A pool may name a GPU label in order to keep GPUs out.
  if (GPU_KEY.test(key)) return operator !== "DoesNotExist" && operator !== "NotIn";
  const machines = operator === "In" && MACHINE_KEY.test(key) ? values : [];
  return machines.some((machine) => ACCELERATED_MACHINE.test(machine) && machine !== NOT_ACCELERATED);
}
