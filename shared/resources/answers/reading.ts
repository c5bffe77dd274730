import { type Inventory, recordKey } from "../inventory.ts";
import type { Kind, ResourceRecord } from "../kind.ts";

export interface RecordReader {
  inventory: Inventory;
  /** One kind's records in key order, from a key on. Unlike `inventory.list`, it loads only as far as it is read. */
  scan<R extends ResourceRecord>(kind: Kind<R>, from: string): Iterable<R>;
}

/** A cluster's inventory at the moment of a request. */
export interface InventoryReader extends RecordReader {
  now: number;
  staleAfter: number;
}

export const readerOf = (inventory: Inventory): RecordReader => ({ inventory, scan: inventory.scan });

/** The records of one namespace, or of all, optionally from a key on. */
export function* inNamespace<R extends ResourceRecord>(
  kind: Kind<R>,
  namespace: string | undefined,
  reader: RecordReader,
  from = "",
): Generator<R> {
  const start = namespace ? `${namespace}/` : "";
  for (const record of reader.scan(kind, from > start ? from : start)) {
    if (namespace && record.namespace !== namespace) return;
    yield record;
  }
}

export function lookUp<R extends ResourceRecord>(
  kind: Kind<R>,
  wanted: { namespace?: string; name: string },
  reader: RecordReader,
): R | undefined {
  const [first] = reader.scan(kind, recordKey(wanted));
  return first && recordKey(first) === recordKey(wanted) ? first : undefined;
}
