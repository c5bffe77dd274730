import { type Amounts, formatAmounts, parseAmounts } from "../kubernetes/amounts.ts";
import type { Quantity, ResourceList } from "../kubernetes/quantity.ts";
import { sortBy } from "../lib/collections.ts";
import type { Change, Inventory } from "./inventory.ts";
import { isDaemon, isFinished, type Pod, pod } from "./pod.ts";

/** What some pods ask for together. */
export interface Load {
  pods: number;
  requests: ResourceList;
}

/** A load that pods can be taken out of again, with the same result as if they had never been added. */
interface CountedLoad extends Load {
  /** By resource: how many pods ask for it, and how many of them in binary units such as Mi. */
  askedBy: Record<string, [all: number, binary: number]>;
}

/** The unfinished pods on one node. */
export interface NodeLoad extends CountedLoad {
  node: string;
  /** Those with a negative priority, if there are any. */
  negativePriority?: CountedLoad;
  /** Pods other than those that every node has, with any that failed because the node shut down. */
  workloadPods: number;
}

/** Adds up pods without keeping them. */
export class LoadSum {
  private pods: number;
  private readonly sums = new Map<string, { nanos: bigint; all: number; binary: number }>();

  constructor(start?: CountedLoad) {
    this.pods = start?.pods ?? 0;
    for (const [name, { nanos }] of parseAmounts(start?.requests)) {
      const [all = 0, binary = 0] = start?.askedBy[name] ?? [];
      this.sums.set(name, { nanos, all, binary });
    }
  }

  /** With a `sign` of -1, takes the pod out. */
  add(requests: Amounts, sign: 1 | -1 = 1): void {
    this.pods += sign;
    for (const [name, { nanos, family }] of requests) {
      const sum = this.sums.get(name) ?? { nanos: 0n, all: 0, binary: 0 };
      sum.nanos = sign > 0 ? sum.nanos + nanos : sum.nanos - nanos;
      sum.all += sign;
      if (family === "binary") sum.binary += sign;
      this.sums.set(name, sum);
    }
  }

  total(): CountedLoad {
    const amounts = new Map<string, Quantity>();
    const askedBy: CountedLoad["askedBy"] = {};
    for (const [name, { nanos, all, binary }] of this.sums) {
      if (all === 0) continue;
      amounts.set(name, { nanos, family: binary > 0 ? "binary" : "decimal" });
      askedBy[name] = [all, binary];
    }
    return { pods: this.pods, requests: formatAmounts(amounts), askedBy };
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
  // The changes that `update` is given are those of `kinds`.
  inventory.summary<NodeLoad[]>(
    {
      name: "nodeLoads",
      kinds: [pod],
      update: (loads, changes) => updateLoads(loads, changes as Iterable<Change<Pod>>),
    },
    () => sumByNode(inventory.scan(pod)),
  );

export function sumByNode(pods: Iterable<Pod>): NodeLoad[] {
  const sums = new NodeSums([]);
  for (const member of pods) sums.add(member, 1);
  return sums.loads();
}

function updateLoads(loads: readonly NodeLoad[], changes: Iterable<Change<Pod>>): NodeLoad[] {
  const sums = new NodeSums(loads);
  for (const { before, after } of changes) {
    if (before) sums.add(before, -1);
    if (after) sums.add(after, 1);
  }
  return sums.loads();
}

class NodeSums {
  private readonly known: Map<string, NodeLoad>;
  private readonly changed = new Map<string, { all: LoadSum; negative?: LoadSum; workloadPods: number }>();
  private readonly requestsOf = requestsParser();

  constructor(loads: readonly NodeLoad[]) {
    this.known = new Map(loads.map((load) => [load.node, load]));
  }

  add(member: Pod, sign: 1 | -1): void {
    if (member.nodeName === undefined) return;
    let sums = this.changed.get(member.nodeName);
    if (!sums) {
      const load = this.known.get(member.nodeName);
      const negative = load?.negativePriority && new LoadSum(load.negativePriority);
      sums = { all: new LoadSum(load), negative, workloadPods: load?.workloadPods ?? 0 };
      this.changed.set(member.nodeName, sums);
    }
    if (isWorkload(member)) sums.workloadPods += sign;
    if (isFinished(member)) return;
    sums.all.add(this.requestsOf(member), sign);
    if ((member.placement.priority ?? 0) >= 0) return;
    sums.negative ??= new LoadSum();
    sums.negative.add(this.requestsOf(member), sign);
  }

  loads(): NodeLoad[] {
    for (const [node, { all, negative, workloadPods }] of this.changed) {
      const lowest = negative?.total();
      this.known.set(node, { node, ...all.total(), negativePriority: lowest?.pods ? lowest : undefined, workloadPods });
    }
    const used = [...this.known.values()].filter(({ pods, workloadPods }) => pods + workloadPods > 0);
    return sortBy(used, ({ node }) => node);
  }
}

/** A kubelet that is warned of a shutdown marks its pods as failed, with a message that says why. */
const isWorkload = (each: Pod) =>
  !isDaemon(each) && !each.isStatic && (!isFinished(each) || /node (shutdown|is shutting)/i.test(each.message ?? ""));
