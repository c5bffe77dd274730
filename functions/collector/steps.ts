import { compare } from "../../shared/collections.ts";
import { type Change, recordKey } from "../../shared/resources/inventory.ts";
import type { ResourceRecord } from "../../shared/resources/kind.ts";

/** One watch event, reduced. No record means that the object is gone, or can no longer be read. */
export interface Step {
  key: string;
  record?: ResourceRecord;
}

const same = (a: ResourceRecord | undefined, b: ResourceRecord | undefined) => JSON.stringify(a) === JSON.stringify(b);

export const sortRecords = (records: ResourceRecord[]): ResourceRecord[] =>
  records.sort((a, b) => (a.namespace === b.namespace ? compare(a.name, b.name) : compare(recordKey(a), recordKey(b))));

/** Most events touch nothing that a record keeps, and those are no change. */
export function applySteps(stored: readonly ResourceRecord[], steps: readonly Step[]) {
  const current = new Map<string, ResourceRecord | undefined>(steps.map(({ key }) => [key, undefined]));
  const names = new Set(steps.map(({ key }) => key.slice(key.indexOf("/") + 1)));
  const records = stored.filter((record) => {
    const touched = names.has(record.name) && current.has(recordKey(record));
    if (touched) current.set(recordKey(record), record);
    return !touched;
  });

  const changes: Change[] = [];
  for (const { key, record } of steps) {
    const before = current.get(key);
    if (!same(before, record)) changes.push({ before, after: record });
    current.set(key, record);
  }
  for (const record of current.values()) if (record) records.push(record);
  return { records: sortRecords(records), changes };
}

/** The net difference between two lists. */
export function changesBetween(stored: readonly ResourceRecord[], listed: readonly ResourceRecord[]): Change[] {
  const present = new Set(listed.map(recordKey));
  const gone = stored.map(recordKey).filter((key) => !present.has(key));
  const steps = [...gone.map((key) => ({ key })), ...listed.map((record) => ({ key: recordKey(record), record }))];
  return applySteps(stored, steps).changes;
}
