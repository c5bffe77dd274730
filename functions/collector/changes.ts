import { compare, sortBy } from "../../shared/lib/collections.ts";
import { type Change, findRecord, positionOf, recordKey } from "../../shared/resources/inventory.ts";
import type { ResourceRecord } from "../../shared/resources/kind.ts";

/** One watch event, reduced. No record means that the object is gone, or can no longer be read. */
export interface RecordChange {
  key: string;
  record?: ResourceRecord;
}

const same = (a: ResourceRecord | undefined, b: ResourceRecord | undefined) => JSON.stringify(a) === JSON.stringify(b);

export const sortRecords = (records: ResourceRecord[]): ResourceRecord[] =>
  records.sort((a, b) => (a.namespace === b.namespace ? compare(a.name, b.name) : compare(recordKey(a), recordKey(b))));

/** Applies watch events to sorted records. An event that alters no stored field is left out of `changes`. */
export function applyChanges(stored: readonly ResourceRecord[], updates: readonly RecordChange[]) {
  const latest = new Map<string, ResourceRecord | undefined>();
  const changes: Change[] = [];
  for (const { key, record } of updates) {
    const before = latest.has(key) ? latest.get(key) : findRecord(stored, key);
    if (same(before, record)) continue;
    changes.push({ before, after: record });
    latest.set(key, record);
  }
  return { records: merge(stored, latest), changes };
}

/** Looks only at the records that change, and copies the rest. */
function merge(sorted: readonly ResourceRecord[], latest: ReadonlyMap<string, ResourceRecord | undefined>) {
  const records: ResourceRecord[] = [];
  let next = 0;
  const copyUntil = (end: number) => {
    for (const record of sorted.slice(next, end)) records.push(record);
    next = end;
  };
  for (const [key, record] of sortBy(latest, ([key]) => key)) {
    copyUntil(positionOf(sorted, key));
    const replaced = sorted[next];
    if (replaced && recordKey(replaced) === key) next++;
    if (record) records.push(record);
  }
  copyUntil(sorted.length);
  return records;
}

/** The net difference between two lists. */
export function changesBetween(stored: readonly ResourceRecord[], listed: readonly ResourceRecord[]): Change[] {
  const present = new Set(listed.map(recordKey));
  const gone = stored.map(recordKey).filter((key) => !present.has(key));
  const updates = [...gone.map((key) => ({ key })), ...listed.map((record) => ({ key: recordKey(record), record }))];
  return applyChanges(stored, updates).changes;
}
