import { type Amounts, formatAmounts, parseAmounts } from "../kubernetes/amounts.ts";
import { add, type Quantity, type ResourceList, ZERO } from "../kubernetes/quantity.ts";
import type { Inventory } from "./inventory.ts";
import { isDaemon, isFinished, type Pod, pod } from "./pod.ts";

/** What some pods ask for together. */
export interface Load {
  pods: number;
  requests: ResourceList;
}

/** The unfinished pods on one node. */
export interface NodeLoad extends Load {
  node: string;
  /** The requests of those with a negative priority, if there are any. */
  negativePriority?: ResourceList;
  /** It has pods other than those that every node has, or had them until it shut down. */
  hasWorkload?: true;
}

/** Adds up pods without keeping them. */
export class LoadSum {
  private pods = 0;
  private readonly requests = new Map<string, Quantity>();

  add(requests: Amounts): void {
    this.pods++;
    for (const [name, quantity] of requests) this.requests.set(name, add(this.requests.get(name) ?? ZERO, quantity));
  }

  total(): Load {
    return { pods: this.pods, requests: formatAmounts(this.requests) };
  }
}

/** Replicas are neighbours and share their requests, so each workload's are parsed about once. */
export function requestsParser(): (member: Pod) => Amounts {
  let latest: { list: ResourceList; amounts: Amounts } | undefined;
  return ({ requests }) => {
    if (latest?.list !== requests) latest = { list: requests, amounts: parseAmounts(requests) };
    return latest.amounts;
  };
}

/** All that status, capacity and history need to know of the pods that have a node. */
export const nodeLoadsOf = (inventory: Inventory): readonly NodeLoad[] =>
  inventory.summary({ name: "nodeLoads", kinds: [pod] }, () => sumByNode(inventory.scan(pod)));

export function sumByNode(pods: Iterable<Pod>): NodeLoad[] {
  const nodes = new Map<string, { all: LoadSum; negative?: LoadSum; hasWorkload?: true }>();
  const requestsOf = requestsParser();
  for (const member of pods) {
    if (member.nodeName === undefined) continue;
    let sums = nodes.get(member.nodeName);
    if (!sums) {
      sums = { all: new LoadSum() };
      nodes.set(member.nodeName, sums);
    }
    if (!sums.hasWorkload && isWorkload(member)) sums.hasWorkload = true;
    if (isFinished(member)) continue;
    sums.all.add(requestsOf(member));
    if ((member.placement.priority ?? 0) >= 0) continue;
    sums.negative ??= new LoadSum();
    sums.negative.add(requestsOf(member));
  }
  return Array.from(nodes, ([node, { all, negative, hasWorkload }]) => ({
    node,
    ...all.total(),
    negativePriority: negative?.total().requests,
    hasWorkload,
  }));
}

/** A kubelet that is warned of a shutdown marks its pods as failed, with a message that says why. */
const isWorkload = (each: Pod) =>
  !isDaemon(each) && !each.isStatic && (!isFinished(each) || /node (shutdown|is shutting)/i.test(each.message ?? ""));
