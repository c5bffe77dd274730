import fc from "fast-check";
import { expect, test } from "vitest";
import { ChunkWriter, decodeChunk } from "../../../functions/collector/chunks.ts";
import { service } from "../../../shared/resources/core/networking.ts";

const replicas = (count) =>
  Array.from({ length: count }, (_, index) => `web-${index}`)
    .sort()
    .map((name) => ({ namespace: "shop", name, labels: { app: "web" } }));

function encode(records) {
  const bodies = [];
  const writer = new ChunkWriter(service, ({ body }) => bodies.push(body));
  for (const record of records) writer.add(record);
  writer.end();
  return bodies;
}
const roundTrip = (records) => encode(records).flatMap(decodeChunk);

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
  const records = replicas(20_000);
  const before = new Set(encode(records));
  expect(before.size).toBeGreaterThan(4);
  expect(encode(records.slice(1)).filter((body) => !before.has(body))).toHaveLength(1);
});

test("equal records give the same bytes, whether or not they share their parts", () => {
  const records = replicas(50);
  expect(encode(roundTrip(records))).toEqual(encode(records));
});

test("no chunk outgrows a row, whatever its records hold", () => {
  const records = replicas(60).map((record, index) => ({
    ...record,
    note: { text: `${index}${"語".repeat(index % 2 ? 480_000 : 30_000)}` },
  }));
  expect(Math.max(...encode(records).map((body) => Buffer.byteLength(body)))).toBeLessThan(2_000_000);
  expect(roundTrip(records)).toEqual(records);
});
