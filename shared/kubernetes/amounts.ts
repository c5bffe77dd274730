import {
  add,
  formatQuantity,
  larger,
  multiply,
  parseQuantity,
  type Quantity,
  type ResourceList,
  subtract,
  type WireResourceList,
  ZERO,
} from "./quantity.ts";

/** A resource list, parsed for arithmetic. */
export type Amounts = ReadonlyMap<string, Quantity>;

/** Entries that are no quantity are left out. */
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

/** Replicas share one list object, so each distinct list is parsed once and multiplied. */
export function sumResources(lists: Iterable<WireResourceList>): Amounts {
  const counts = new Map<WireResourceList, number>();
  for (const list of lists) counts.set(list, (counts.get(list) ?? 0) + 1);

  const sum = new Map<string, Quantity>();
  for (const [list, count] of counts) {
    for (const [name, quantity] of parseAmounts(list)) {
      sum.set(name, add(sum.get(name) ?? ZERO, multiply(quantity, count)));
    }
  }
  return sum;
}
