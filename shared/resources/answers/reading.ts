import { type Inventory, recordKey } from "../inventory.ts";
import type { Kind, ResourceRecord } from "../kind.ts";

/** A cluster's inventory at the moment of a request. */
export interface InventoryReader {
  inventory: Inventory;
  /** One kind's records in key order, from a key on. Unlike `inventory.list`, it loads only as far as it is read. */
  scan<R extends ResourceRecord>(kind: Kind<R>, from: string): Iterable<R>;
  now: number;
  staleAfter: number;
}

/** The records of one namespace, or of all, optionally from a key on. */
export function* inNamespace<R extends ResourceRecord>(
  kind: Kind<R>,
  namespace: string | undefined,
  reading: InventoryReader,
  from = "",
): Generator<R> {
  const start = namespace ? `${namespace}/` : "";
  for (const record of reading.scan(kind, from > start ? from : start)) {
    if (namespace && record.namespace !== namespace) return;
    yield record;
  }
}

export function lookUp<R extends ResourceRecord>(
  kind: Kind<R>,
  wanted: { namespace?: string; name: string },
  reading: InventoryReader,
): R | undefined {
  const [first] = reading.scan(kind, recordKey(wanted));
  return first && recordKey(first) === recordKey(wanted) ? first : undefined;
}
