import { formatAmounts, sumResources } from "../../../shared/kubernetes/amounts.ts";
import { isDefined } from "../../../shared/lib/collections.ts";
import { digest } from "../../../shared/lib/hash.ts";
import { SECOND } from "../../../shared/lib/time.ts";
import type { DemoCluster } from "../world/cluster.ts";
import {
  type ClaimOptions,
  type EventOptions,
  eventOn,
  makeNodeClaim,
  makeNodePool,
  type PoolOptions,
} from "./karpenter-objects.ts";

export interface Machine {
  instanceType: string;
  capacityType: "spot" | "on-demand";
  capacity: Record<string, string>;
  allocatable: Record<string, string>;
}

interface Claim extends ClaimOptions {
  name: string;
  machine: Machine;
  zone: string;
}

/** One NodePool with its controller: it keeps the claims, their nodes and the pool's own status in step. */
export class DemoPool {
  readonly claims: Claim[] = [];
  private readonly events = new Map<Claim, ReturnType<typeof eventOn>[]>();
  private serial = 0;

  constructor(
    private readonly cluster: DemoCluster,
    private readonly name: string,
    private readonly options: PoolOptions,
  ) {
    this.publish();
  }

  /** Creates a claim for a machine. With `failure`, the launch fails for that reason. */
  launch(machine: Machine, now: number, failure?: ClaimOptions["failure"]): Claim {
    const zone = `${this.cluster.site.region}${"abc"[this.serial % 3]}`;
    const id = digest([this.name, this.serial++, now], 17);
    const { capacity, allocatable } = machine;
    const launched = { reached: "Launched", providerID: `aws:///${zone}/i-${id}`, capacity, allocatable } as const;
    const claim = {
      name: `${this.name}-${id.slice(0, 5)}`,
      machine,
      zone,
      createdAt: now,
      ...(failure ? { failure } : launched),
    };
    this.claims.push(claim);
    this.publish();
    return claim;
  }

  /** Registers a claim's machine as a node, and returns the node's name. */
  join(claim: Claim, now: number): string {
    const { machine, zone, providerID } = claim;
    const node = `i-${providerID?.slice(-17)}.${this.cluster.site.region}.compute.internal`;
    const { cpu, memory, ...allocatable } = machine.allocatable;
    this.cluster.setNode(node, {
      ...{ cpu, memory, allocatable, zone, providerID, createdAt: now },
      instanceType: machine.instanceType,
      version: this.cluster.site.version,
      taints: this.options.taints,
      labels: { "karpenter.sh/nodepool": this.name, "karpenter.sh/capacity-type": machine.capacityType },
    });
    Object.assign(claim, { node, reached: "Ready", at: now });
    this.publish();
    return node;
  }

  /** A node that has been running since `since`. */
  add(machine: Machine, since: number): string {
    return this.join(this.launch(machine, since), since + 50 * SECOND);
  }

  tell(claim: Claim, reason: string, options: EventOptions): void {
    const event = eventOn(makeNodeClaim(claim.name, makeNodePool(this.name)), reason, options);
    this.events.set(claim, [...(this.events.get(claim) ?? []), event]);
    this.cluster.api.apply(event);
  }

  remove(claim: Claim): void {
    this.claims.splice(this.claims.indexOf(claim), 1);
    if (claim.node) this.cluster.removeNode(claim.node);
    this.cluster.api.remove([makeNodeClaim(claim.name, makeNodePool(this.name)), ...(this.events.get(claim) ?? [])]);
    this.events.delete(claim);
    this.publish();
  }

  private publish(): void {
    const sized = this.claims.map(({ capacity }) => capacity).filter(isDefined);
    const provisioned = { ...formatAmounts(sumResources(sized)), nodes: String(sized.length) };
    const pool = makeNodePool(this.name, { ...this.options, provisioned });
    this.cluster.api.apply([pool, ...this.claims.map((claim) => makeNodeClaim(claim.name, pool, claim))]);
  }
}
