import type { WireResourceList } from "./object.ts";
import {
  add,
  formatQuantity,
  larger,
  multiply,
  parseQuantity,
  type Quantity,
  type ResourceList,
  subtract,
  ZERO,
} from "./quantity.ts";

/** A resource list, parsed for arithmetic. */
export type Amounts = ReadonlyMap<string, Quantity>;

/** Entries that are not valid quantities are left out. */
export function parseAmounts(list: WireResourceList | undefined): Amounts {
  const amounts = new Map<string, Quantity>();
  for (const [name, value] of Object.entries(list ?? {})) {
    const quantity = parseQuantity(value);
    if (quantity) amounts.set(name, quantity);
  }
  return amounts;
}

export function formatAmounts(amounts: Amounts): ResourceList {
  const names = [...amounts.keys()].sort();
  return Object.fromEntries(names.map((name) => [name, formatQuantity(amounts.get(name) ?? ZERO)]));
}

export const canonicalResources = (list: WireResourceList | undefined): ResourceList =>
  formatAmounts(parseAmounts(list));

const combine =
  (operation: (a: Quantity, b: Quantity) => Quantity) =>
  (first: Amounts = new Map(), ...others: Amounts[]): Amounts => {
    const result = new Map(first);
    for (const amounts of others) {
      for (const [name, quantity] of amounts) result.set(name, operation(result.get(name) ?? ZERO, quantity));
    }
    return result;
  };

export const addAmounts = combine(add);
export const subtractAmounts = combine(subtract);
export const largestAmounts = combine(larger);

/** Replicas share one list, and lists share few amounts, so each distinct amount is parsed once and multiplied. */
export function sumResources(lists: Iterable<WireResourceList>): Amounts {
  const copies = new Map<WireResourceList, number>();
  for (const list of lists) tally(copies, list, 1);

  const written = new Map<string, Map<string | number, number>>();
  for (const [list, count] of copies) {
    for (const name of Object.keys(list)) {
      const amounts = written.get(name) ?? new Map<string | number, number>();
      written.set(name, tally(amounts, list[name] ?? "", count));
    }
  }

  const sum = new Map<string, Quantity>();
  for (const [name, amounts] of written) {
    for (const [amount, count] of amounts) {
      const quantity = parseQuantity(amount);
      if (quantity) sum.set(name, add(sum.get(name) ?? ZERO, multiply(quantity, count)));
    }
  }
  return sum;
}

const tally = <Key>(counts: Map<Key, number>, key: Key, count: number) =>
  counts.set(key, (counts.get(key) ?? 0) + count);
