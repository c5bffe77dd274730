import type { AttentionItem } from "./model.ts";

/** What is remembered of an item, from when it is first seen until it has stayed away for `clearAfter`. */
interface TrackedItem {
  since: number;
  /** When its present spell on the list began. Absent while it is away or cannot be checked. */
  listedAt?: number;
  /** The length of its earlier spells. They add up, so that a figure which flaps is raised too. */
  listedFor: number;
  /** When it was first seen to be gone. */
  goneAt?: number;
  /** The item as receivers were last told of it. */
  raised?: AttentionItem;
}

/** By cluster, and then by the item's id. */
export type AttentionMemory = Record<string, Record<string, TrackedItem & Pick<AttentionItem, "code">>>;

interface Delays {
  raiseAfter: number;
  clearAfter: number;
}

/** The item was observed at `at`. `isNews` says that receivers should be told. */
export function whenListed(before: TrackedItem, item: AttentionItem, at: number, { raiseAfter }: Delays) {
  const { since, listedFor, listedAt = at, raised } = before;
  const isWorse = raised?.severity === "warning" && item.severity === "critical";
  const isNews = raised ? isWorse : listedFor + at - listedAt >= raiseAfter;
  const tracked: TrackedItem = { since, listedAt, listedFor, raised: isNews ? item : raised };
  return { tracked, isNews };
}

/** The item was observed to be gone at `at`. Undefined once it has stayed away long enough. */
export function whenGone(before: TrackedItem, at: number, { clearAfter }: Delays): TrackedItem | undefined {
  const { since, listedFor, listedAt = at, goneAt = at, raised } = before;
  return at - goneAt >= clearAfter ? undefined : { since, listedFor: listedFor + at - listedAt, goneAt, raised };
}

/** Time in which an item cannot be checked counts neither toward raising it nor toward clearing it. */
export const whenUnchecked = ({ since, listedFor, raised }: TrackedItem): TrackedItem => ({ since, listedFor, raised });
