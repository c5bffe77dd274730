import { expect, test } from "vitest";
import { deleteLong, getLong, putLong } from "../../../functions/long-values.ts";

test("a value comes back whole at any length, and leaves no row behind as it shrinks or goes", () => {
  const rows = new Map();
  const kv = Object.assign(rows, { put: rows.set });
  // With its brackets and quotes, 499,996 fills a row exactly.
  for (const [length, count] of [
    [1_600_000, 4],
    [999_996, 2],
    [499_997, 2],
    [499_996, 1],
    [0, 1],
    [600_000, 2],
  ]) {
    const value = ["a".repeat(length % 2) + "🛰".repeat(length >> 1)];
    putLong(kv, "key", value);
    expect([getLong(kv, "key")[0] === value[0], rows.size]).toEqual([true, count]);
  }
  deleteLong(kv, "key");
  expect([getLong(kv, "key"), rows.size]).toEqual([undefined, 0]);
});
