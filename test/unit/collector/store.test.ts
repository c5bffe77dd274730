import fc from "fast-check";
import { expect, test } from "vitest";
import { makePod } from "../../../cli/demo/objects.ts";
import { deletionOf, editOf } from "../../../functions/collector/change-log.ts";
import { changesBetween, changesFrom } from "../../../functions/collector/changes.ts";
import { RecordStore } from "../../../functions/collector/store.ts";
import { sortBy } from "../../../shared/lib/collections.ts";
import { service } from "../../../shared/resources/core/networking.ts";
import { createInventory, recordKey } from "../../../shared/resources/inventory.ts";
import { kindKey } from "../../../shared/resources/kind.ts";
import { nodeLoadsOf, sumByNode } from "../../../shared/resources/node-loads.ts";
import { pod } from "../../../shared/resources/pod.ts";
import { memoryStorage } from "../../support/record-store.ts";

const KINDS = [pod, service];
const STATE = { kinds: Object.fromEntries(KINDS.map((kind) => [kindKey(kind), { state: "available" }])) };

/** Some are large, so that a few dozen fill several blocks and chunks. */
const recordAt = (index, value) => ({
  namespace: ["a", "a-b", "b"][index % 3],
  name: `x-${index}`,
  nodeName: "node",
  note: `\t\n${value}`.padEnd(index % 7 === 0 ? 120_000 : 500, "x"),
  ...(value === 0 && { joins: { component: "Shop" } }),
});
const brief = (records) => Array.from(records, (record) => `${recordKey(record)} ${record.note.slice(0, 3)}`);

function list(store, kind, records) {
  const writer = store.newList(kind);
  for (const record of records) writer.add(record);
  store.replace(writer.finish());
}

function edit(store, kind, updates) {
  const { edits, growth } = changesFrom(store.records(kind), updates);
  store.replace(store.records(kind).with(edits));
  return growth;
}

test("after any lists, edits and interrupted refreshes, every way of reading gives what was committed", () => {
  const objects = fc.array(fc.tuple(fc.nat(120), fc.option(fc.nat(2), { freq: 3 })), { maxLength: 90, size: "max" });
  const step = fc.record({
    kind: fc.constantFrom(...KINDS),
    action: fc.constantFrom("list", "unordered list", "edit", "edit", "few edits", "few edits", "few edits"),
    objects,
    isCommitted: fc.constantFrom(true, true, true, false),
  });
  const property = fc.property(fc.array(step, { minLength: 8, maxLength: 12 }), (steps) => {
    const storage = memoryStorage();
    const committed = new Map(KINDS.map((kind) => [kind, new Map()]));
    function expectToHold(store, kind, truth) {
      const [source, sorted] = [store.source(kind), sortBy(truth.values(), recordKey)];
      expect(brief(source.scan(""))).toEqual(brief(sorted));
      expect(brief(source.scan("a/x-5"))).toEqual(brief(sorted.filter((record) => recordKey(record) >= "a/x-5")));
      expect(brief(source.marked("joins"))).toEqual(brief(sorted.filter(({ joins }) => joins)));
      const keys = Array.from({ length: 30 }, (_, index) => recordKey(recordAt(index * 4, 1))).sort();
      expect(brief(keys.flatMap((key) => source.get(key) ?? []))).toEqual(
        brief(keys.flatMap((key) => truth.get(key) ?? [])),
      );
    }

    for (const { kind, action, objects, isCommitted } of steps) {
      const store = new RecordStore(storage, KINDS);
      const truth = new Map(action.endsWith("list") ? [] : committed.get(kind));
      const updates = objects.slice(0, action === "few edits" ? 4 : undefined).map(([index, value]) => {
        const record = recordAt(index, value);
        if (value === null) truth.delete(recordKey(record));
        else truth.set(recordKey(record), record);
        return value === null ? deletionOf(recordKey(record)) : editOf(record, kind);
      });
      if (action.endsWith("list"))
        list(store, kind, action === "list" ? sortBy(truth.values(), recordKey) : truth.values());
      else expect(edit(store, kind, updates)).toBe(truth.size - committed.get(kind).size);

      if (isCommitted) {
        store.save(STATE);
        committed.set(kind, truth);
      }
      expectToHold(store, kind, truth);
      for (const each of KINDS) expectToHold(new RecordStore(storage, KINDS), each, committed.get(each));
    }
  });
  fc.assert(property, { seed: 17, numRuns: 6 });
}, 60_000);

function filled() {
  const storage = memoryStorage();
  const records = sortBy(
    Array.from({ length: 300 }, (_, index) => recordAt(index, 1)),
    recordKey,
  );
  const refresh = (work) => {
    const store = new RecordStore(storage, KINDS);
    storage.rowsWritten = 0;
    const result = work(store);
    store.save(STATE);
    return result;
  };
  refresh((store) => list(store, pod, records));
  return { storage, records, refresh };
}

test("changes to every chunk write one row, until the log is merged and emptied", () => {
  const { storage, records, refresh } = filled();
  expect(storage.chunks.size).toBeGreaterThan(5);
  const change = (wanted) => (store) =>
    edit(
      store,
      pod,
      records.filter(wanted).map((record) => editOf({ ...record, uid: "new" }, pod)),
    );
  refresh(change(({ note }) => note.length < 1000));
  expect([storage.rowsWritten, storage.log.length]).toEqual([1, 1]);
  refresh(change(() => true));
  expect(storage.log).toEqual([]);
});

test("listing the same objects again writes no row, and an interrupted list leaves none behind", () => {
  const { storage, records, refresh } = filled();
  const rows = storage.chunks.size;
  refresh((store) => list(store, pod, records));
  expect(storage.rowsWritten).toBe(0);
  list(new RecordStore(storage, KINDS), service, records);
  expect(storage.chunks.size).toBeGreaterThan(rows);
  refresh(() => {});
  expect(storage.chunks.size).toBe(rows);
});

test("a summary is kept until one of its kinds or its key changes", () => {
  const { refresh } = filled();
  let computed = 0;
  const summarize = (key) => (store) => store.summary({ name: "test", kinds: [pod], key }, () => [++computed])[0];
  expect([refresh(summarize()), refresh(summarize())]).toEqual([1, 1]);
  refresh((store) => edit(store, service, [editOf(recordAt(1, 2), service)]));
  expect(refresh(summarize())).toBe(1);
  refresh((store) => edit(store, pod, [editOf(recordAt(1, 2), pod)]));
  expect([refresh(summarize()), refresh(summarize()), refresh(summarize("other"))]).toEqual([2, 2, 3]);
});

test("the loads of nodes that are kept up to date by changes equal those of a pass over the pods", () => {
  const shape = fc.record({
    node: fc.constantFrom(undefined, "a", "b"),
    requests: fc.constantFrom(
      {},
      { cpu: "0" },
      { memory: "128Mi" },
      { cpu: "250m", memory: "1G" },
      { memory: "1024M" },
    ),
    podSpec: fc.constantFrom({}, { priority: -1 }),
    phase: fc.constantFrom("Running", "Succeeded"),
  });
  const batches = fc.array(fc.array(fc.tuple(fc.nat(6), fc.option(shape, { freq: 3 })), { minLength: 1 }));
  let updates = 0;
  const property = fc.property(batches, (all) => {
    const storage = memoryStorage();
    for (const batch of all.flatMap((each) => [each, []])) {
      const store = new RecordStore(storage, KINDS);
      const edits = batch.map(([n, options]) =>
        options
          ? editOf(pod.read({ ...makePod(`p${n}`, options), status: { phase: options.phase } }), pod)
          : deletionOf(`default/p${n}`),
      );
      if (batch.length > 0) edit(store, pod, edits);
      const keep = ({ update, ...inputs }, compute) =>
        store.summary({ ...inputs, update: (earlier, changes) => ++updates && update(earlier, changes) }, compute);
      const inventory = createInventory(
        KINDS,
        () => ({ state: "available" }),
        (kind) => store.source(kind),
        keep,
      );
      expect(nodeLoadsOf(inventory)).toEqual(sumByNode(inventory.scan(pod)));
      store.save(STATE);
    }
  });
  fc.assert(property, { seed: 17, numRuns: 40 });
  expect(updates).toBeGreaterThan(50);
});

test("two lists give their net difference, or nothing when it is too large to hold", () => {
  const [a, b, c] = [3, 6, 9].map((index) => recordAt(index, 1));
  const changed = { ...b, uid: "new" };
  expect(changesBetween([a, b], [changed, c]).map(({ before, after }) => [before, after])).toEqual([
    [a, undefined],
    [b, changed],
    [undefined, c],
  ]);
  expect(
    changesBetween(
      [],
      Array.from({ length: 140 }, () => recordAt(0, 1)),
    ),
  ).toBeUndefined();
});
