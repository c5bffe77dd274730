import { parseQuantity, type ResourceList } from "../kubernetes/quantity.ts";
import { groupBy, sortBy } from "../lib/collections.ts";
import { type ResourceQuota, resourceQuota } from "../resources/core/resource-quota.ts";
import type { Inventory } from "../resources/inventory.ts";
import { isUnread, observed } from "../resources/observed.ts";

/** What a ResourceQuota charges for one pod. */
export interface QuotaCharge {
  requests: ResourceList;
  limits?: ResourceList;
  /** Such as `limits.cpu`, where some container leaves it out. A quota on one of these refuses the pod. */
  unspecified?: string[];
}

export interface QuotaLimit {
  pods: number;
  quota: string;
  resource: string;
}

export interface QuotaRequest {
  namespace: string;
  charge: QuotaCharge;
  pods: number;
}

export interface QuotaGrant {
  pods: number;
  /** The quota that refused the rest. */
  quota?: string;
}

/** More turns share a quota more evenly. With thousands of workloads, fewer turns keep the work bounded. */
const MAX_TURNS = 20;
const MAX_CHARGES = 10_000;

/** What the ResourceQuotas of a cluster have left, as pods are charged to them. */
export class QuotaBudget {
  readonly #byNamespace: Map<string | undefined, ResourceQuota[]>;
  readonly #charged = new Map<object, bigint>();
  readonly #allRead: boolean;

  constructor(inventory: Inventory) {
    this.#allRead = !isUnread(inventory, resourceQuota) && !inventory.coverage(resourceQuota).skipped;
    this.#byNamespace = groupBy(observed(inventory, resourceQuota) ?? [], (one) => one.namespace);
  }

  /** How many more such pods the tightest quota admits. Undefined if none limits them. */
  limit(namespace: string, charge: QuotaCharge): QuotaLimit | undefined {
    const limits = this.#lines(namespace, charge).flatMap(({ quota, line, cost }) => {
      const left = nanosOf(line.hard) - nanosOf(line.used) - (this.#charged.get(line) ?? 0n);
      if (cost === 0n) return [];
      const pods = cost === undefined || left < 0n ? 0 : Number(left / cost);
      return [{ pods, quota: quota.name, resource: line.resource }];
    });
    return sortBy(limits, ({ pods }) => pods)[0];
  }

  /** Charges as many of the pods as are admitted. Workloads scale up side by side, so they take turns at a quota. */
  share<Request extends QuotaRequest>(requests: Request[]): Map<Request, QuotaGrant> {
    const grants = new Map<Request, QuotaGrant>(requests.map((request) => [request, { pods: 0 }]));
    const turns = Math.min(MAX_TURNS, Math.ceil(MAX_CHARGES / requests.length));
    for (let turn = 1; turn <= turns; turn++) {
      for (const [{ namespace, charge, pods }, grant] of grants) {
        const asked = Math.ceil((pods * turn) / turns) - grant.pods;
        if (asked === 0 || grant.quota) continue;
        const limit = this.limit(namespace, charge);
        const admitted = Math.min(asked, limit?.pods ?? asked);
        if (limit) this.#charge(namespace, charge, admitted);
        if (admitted < asked) grant.quota = limit?.quota;
        grant.pods += admitted;
      }
    }
    return grants;
  }

  #charge(namespace: string, charge: QuotaCharge, pods: number): void {
    for (const { line, cost = 0n } of this.#lines(namespace, charge)) {
      this.#charged.set(line, (this.#charged.get(line) ?? 0n) + cost * BigInt(pods));
    }
  }

  /** Whether a quota may refuse pods for a reason that `limit` misses. `createsObjects`: the workload is new too. */
  isUncertain(namespace: string, createsObjects: boolean): boolean {
    const isUnclear = ({ resource, used, ratio = 1 }: ResourceQuota["usage"][number]) =>
      used === undefined || (createsObjects && /^count\/.*\.(apps|batch)$/.test(resource) && ratio >= 1);
    const quotas = this.#byNamespace.get(namespace) ?? [];
    return !this.#allRead || quotas.some(({ scopes, usage }) => !scopes.every(isKnownScope) || usage.some(isUnclear));
  }

  #lines(namespace: string, charge: QuotaCharge) {
    if (!this.#byNamespace.has(namespace)) return [];
    const isBestEffort = !["cpu", "memory"].some((name) => nanosOf(charge.requests[name] ?? charge.limits?.[name]));
    const applies = (scope: string) => isKnownScope(scope) && (scope === "BestEffort") === isBestEffort;
    return (this.#byNamespace.get(namespace) ?? [])
      .filter(({ scopes }) => scopes.every(applies))
      .flatMap((quota) => quota.usage.map((line) => ({ quota, line, cost: costOf(line.resource, charge) })));
  }
}

const isKnownScope = (scope: string) => scope === "BestEffort" || scope === "NotBestEffort";

const nanosOf = (amount = "0") => parseQuantity(amount)?.nanos ?? 0n;

/** Undefined if the quota refuses the pod for not stating the resource, as it does for CPU and memory. */
function costOf(line: string, { requests, limits = {}, unspecified = [] }: QuotaCharge): bigint | undefined {
  const [, list = "requests", resource = ""] = /^(?:(requests|limits)\.|count\/)?(.*)$/.exec(line) ?? [];
  const amounts = list === "limits" ? limits : requests;
  const amount = Object.hasOwn(amounts, resource) ? amounts[resource] : undefined;
  const mustBeStated = resource === "cpu" || resource === "memory";
  if (mustBeStated && (amount === undefined || unspecified.includes(`${list}.${resource}`))) return undefined;
  // Kubernetes counts an extended resource only as `requests.NAME`.
  return resource.includes("/") && !line.startsWith("requests.") ? 0n : nanosOf(amount);
}
