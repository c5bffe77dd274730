import { amountOf } from "../kubernetes/amount-words.ts";
import type { Load } from "../resources/node-loads.ts";
import type { MemberSort } from "./model/queries.ts";

/** What a node, a claim or a workload is sorted by. */
export interface SortableMember {
  key: string;
  load?: Load;
  allocatable?: Readonly<Record<string, string>>;
}

/** For `pageOf`. A member that lacks the figure counts as the lowest. */
export function memberOrder(sort: MemberSort = "name") {
  const by = sort.replace("-", "");
  const figureOf = ({ load, allocatable }: SortableMember): number => {
    if (by === "name") return 0;
    if (by === "pods") return load?.pods ?? -1;
    const whole = amountOf(allocatable?.[by]);
    if (!load || !whole) return -1;
    return (amountOf(load.requests[by]) ?? 0) / whole;
  };
  return { figureOf, descending: sort.startsWith("-") };
}
