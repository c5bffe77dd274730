import { amountOf } from "../kubernetes/amount-words.ts";
import { sumResources } from "../kubernetes/amounts.ts";
import { toNumber, ZERO } from "../kubernetes/quantity.ts";
import type { Pod } from "../resources/pod.ts";
import type { MemberSort } from "./model/queries.ts";

/** What a node, a claim or a workload is sorted by. */
export interface SortableMember {
  key: string;
  pods?: readonly Pod[];
  allocatable?: Readonly<Record<string, string>>;
}

/** For `pageOf`. A member that lacks the figure counts as the lowest. */
export function memberOrder(sort: MemberSort = "name") {
  const by = sort.replace("-", "");
  const figureOf = ({ pods, allocatable }: SortableMember): number => {
    if (by === "name") return 0;
    if (by === "pods") return pods?.length ?? -1;
    const whole = amountOf(allocatable?.[by]);
    if (!pods || !whole) return -1;
    return toNumber(sumResources(pods.map(({ requests }) => requests)).get(by) ?? ZERO) / whole;
  };
  return { figureOf, descending: sort.startsWith("-") };
}
