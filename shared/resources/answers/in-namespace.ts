import type { Inventory } from "../inventory.ts";
import { recordKey } from "../inventory.ts";
import type { Kind, ResourceRecord } from "../kind.ts";

/** Records are sorted by namespace, so one namespace is a slice, found without a walk over 150,000 pods. */
export function inNamespace<R extends ResourceRecord>(
  kind: Kind<R>,
  namespace: string,
  inventory: Inventory,
): readonly R[] {
  const records = inventory.list(kind);
  // "0" is the character after "/".
  return records.slice(firstFrom(records, `${namespace}/`), firstFrom(records, `${namespace}0`));
}

function firstFrom(sorted: readonly ResourceRecord[], key: string): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const record = sorted[middle];
    if (record && recordKey(record) < key) low = middle + 1;
    else high = middle;
  }
  return low;
}
