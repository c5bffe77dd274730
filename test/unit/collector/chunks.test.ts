import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeChunk, encodeChunks } from "../../../functions/collector/chunks.ts";
import { applySteps, sortRecords } from "../../../functions/collector/steps.ts";
import { recordKey } from "../../../shared/resources/inventory.ts";

const replicas = (count) =>
  sortRecords(
    Array.from({ length: count }, (_, index) => ({ namespace: "shop", name: `web-${index}`, labels: { app: "web" } })),
  );
const roundTrip = (records) => [...encodeChunks(records)].flatMap(({ body }) => decodeChunk(body));

test("any record comes back as JSON would give it", () => {
  const records = fc.array(fc.record({ name: fc.string(), a: fc.jsonValue(), b: fc.jsonValue() }));
  const property = fc.property(records, (given) => {
    expect(roundTrip(given)).toEqual(JSON.parse(JSON.stringify(given)));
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
      stored = applySteps(stored, steps).records;
    }
    expect(stored).toEqual([...truth.keys()].sort().flatMap((key) => truth.get(key) ?? []));
  });
  fc.assert(property, { seed: 1 });
});
