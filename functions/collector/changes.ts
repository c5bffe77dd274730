import { sortBy, unique } from "../../shared/lib/collections.ts";
import { type Change, type RecordSource, recordKey } from "../../shared/resources/inventory.ts";
import type { ResourceRecord } from "../../shared/resources/kind.ts";
import type { RecordEdit } from "./change-log.ts";

/** In characters of JSON: the most changes of one kind that a refresh holds in memory. */
export const MOST_CHANGES = 16_000_000;

const textOf = (record: ResourceRecord | undefined) => (record ? JSON.stringify(record) : "");

/** Holds the two records as JSON, which takes a third of the memory. */
const changeOf = (before: string, after: string): Change => ({
  get before() {
    return before ? JSON.parse(before) : undefined;
  },
  get after() {
    return after ? JSON.parse(after) : undefined;
  },
});

/** What watch events change, and each object's last edit. An event that alters no stored field is left out. */
export function changesFrom(stored: Pick<RecordSource, "get">, updates: readonly RecordEdit[]) {
  // Look-ups in key order read each chunk once.
  const keys = sortBy(unique(updates.map(({ key }) => key)), (key) => key);
  const latest = new Map(keys.map((key) => [key, textOf(stored.get(key))]));
  const edits = new Map<string, RecordEdit>();
  const changes: Change[] = [];
  let growth = 0;
  for (const edit of updates) {
    const before = latest.get(edit.key) ?? "";
    if (before === edit.text) continue;
    changes.push(changeOf(before, edit.text));
    latest.set(edit.key, edit.text);
    growth += Number(edit.text !== "") - Number(before !== "");
    edits.set(edit.key, edit);
  }
  return { changes, edits: [...edits.values()], growth };
}

/** The net difference between two lists in key order, deletions first. Undefined when it is too large to hold. */
export function changesBetween(
  stored: Iterable<ResourceRecord>,
  listed: Iterable<ResourceRecord>,
): Change[] | undefined {
  const deletions: Change[] = [];
  const others: Change[] = [];
  let size = 0;
  for (const { before, after } of pairsOf(stored, listed)) {
    const [was, is] = [textOf(before), textOf(after)];
    if (was === is) continue;
    size += Math.max(was.length, is.length);
    if (size > MOST_CHANGES) return undefined;
    (after ? others : deletions).push(changeOf(was, is));
  }
  return deletions.concat(others);
}

function* pairsOf(stored: Iterable<ResourceRecord>, listed: Iterable<ResourceRecord>): Generator<Change> {
  const old = stored[Symbol.iterator]();
  let next = old.next();
  for (const after of listed) {
    const key = recordKey(after);
    for (; !next.done && recordKey(next.value) < key; next = old.next()) yield { before: next.value };
    const before = !next.done && recordKey(next.value) === key ? next.value : undefined;
    if (before) next = old.next();
    yield { before, after };
  }
  for (; !next.done; next = old.next()) yield { before: next.value };
}
