import { afterEach, expect, test, vi } from "vitest";
import { Spacing } from "../../../functions/collector/spacing.ts";
import { Turns } from "../../../functions/turns.ts";
import { MINUTE, SECOND } from "../../../shared/lib/time.ts";

afterEach(() => vi.useRealTimers());

test("500 refreshes that are due together are spread over the interval, and then wait no more", () => {
  const spacing = new Spacing();
  const starts = Array.from({ length: 500 }, () => spacing.delay(0, MINUTE, 500));
  expect(starts.filter((at) => at < SECOND).length).toBeLessThanOrEqual(20);
  expect(starts.at(-1)).toBeLessThan(MINUTE);
  expect(Math.max(...starts.map((at) => spacing.delay(at + MINUTE, MINUTE, 500)))).toBeLessThan(1);
});

test("a small fleet never waits, and nor does a large one after the clock was set back", () => {
  const spacing = new Spacing();
  expect(Array.from({ length: 30 }, () => spacing.delay(0, MINUTE, 10))).toEqual(Array(30).fill(0));
  spacing.delay(10 * MINUTE, MINUTE, 500);
  expect(spacing.delay(0, MINUTE, 500)).toBe(0);
});

test("a turn is free again when its holder ends it, or stops renewing it", () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const turns = new Turns(2);
  const [first, second] = [turns.tryTake(), turns.tryTake()];
  expect(turns.tryTake()).toBeUndefined();
  first.end();
  expect(turns.tryTake()).toBeDefined();
  vi.setSystemTime(Date.now() + MINUTE);
  second.renew();
  expect([turns.tryTake(), turns.tryTake()]).toEqual([expect.anything(), undefined]);
});
