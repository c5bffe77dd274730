import fc from "fast-check";
import { expect, test } from "vitest";
import { applyChanges, sortRecords } from "../../../functions/collector/changes.ts";
import { decodeChunk, encodeChunks } from "../../../functions/collector/chunks.ts";
import { recordKey } from "../../../shared/resources/inventory.ts";

const replicas = (count) =>
  sortRecords(
    Array.from({ length: count }, (_, index) => ({ namespace: "shop", name: `web-${index}`, labels: { app: "web" } })),
  );
const roundTrip = (records) => [...encodeChunks(records)].flatMap(({ body }) => decodeChunk(body));

test("any record comes back as JSON would give it", () => {
  const value = fc.oneof(fc.jsonValue(), fc.constantFrom(undefined, null, 0, [0], {}));
  const records = fc.array(fc.record({ name: fc.string(), a: value, b: value }, { requiredKeys: ["name"] }));
  const property = fc.property(records, (given) => {
    expect(JSON.stringify(roundTrip(given))).toBe(JSON.stringify(given));
  });
  fc.assert(property, { seed: 1 });
});

test("neighbours share their equal parts in memory", () => {
  const [first, second] = roundTrip(replicas(2));
  expect(first.labels).toBe(second.labels);
});

test("removing a record rewrites one chunk", () => {
  const records = replicas(5000);
  const before = new Set([...encodeChunks(records)].map(({ body }) => body));
  expect(before.size).toBeGreaterThan(4);
  expect([...encodeChunks(records.slice(1))].filter(({ body }) => !before.has(body))).toHaveLength(1);
});

test("only the chunks whose records were touched are encoded again", () => {
  const decoded = new Map([...encodeChunks(replicas(5000))].map(({ first, body }) => [first, decodeChunk(body)]));
  const stored = [...decoded.values()].flat();
  const bodies = (records) => [...encodeChunks(records, decoded)].flatMap(({ body }) => body ?? []);
  expect(bodies(stored)).toEqual([]);
  for (const changed of [stored.slice(0, -1), stored.with(2500, { ...stored[2500], uid: "new" })]) {
    expect(bodies(changed)).toHaveLength(1);
    expect([...encodeChunks(changed)].map(({ body }) => body)).toContain(bodies(changed)[0]);
  }
});

test("equal records give the same bytes, whether or not they share their parts", () => {
  const records = replicas(50);
  expect([...encodeChunks(roundTrip(records))]).toEqual([...encodeChunks(records)]);
});

test("no chunk outgrows a row, whatever its records hold", () => {
  const records = replicas(60).map((record, index) => ({
    ...record,
    note: { text: `${index}${"語".repeat(index % 2 ? 480_000 : 30_000)}` },
  }));
  const sizes = [...encodeChunks(records)].map(({ body }) => Buffer.byteLength(body));
  expect(Math.max(...sizes)).toBeLessThan(2_000_000);
  expect(roundTrip(records)).toEqual(records);
});

test("applying events gives the records that a fresh list would, in its order", () => {
  const step = fc.record({
    namespace: fc.constantFrom("a", "a-b", "b"),
    name: fc.constantFrom("x", "y", "x-1"),
    value: fc.option(fc.nat(2)),
  });
  const property = fc.property(fc.array(fc.array(step)), (batches) => {
    const truth = new Map();
    let stored = [];
    for (const batch of batches) {
      const steps = batch.map((record) => ({
        key: recordKey(record),
        record: record.value === null ? undefined : record,
      }));
      for (const { key, record } of steps) truth.set(key, record);
      stored = applyChanges(stored, steps).records;
    }
    expect(stored).toEqual([...truth.keys()].sort().flatMap((key) => truth.get(key) ?? []));
  });
  fc.assert(property, { seed: 1 });
});
