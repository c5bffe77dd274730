import fc from "fast-check";
import { expect, test } from "vitest";
import { subjectOf } from "../../../shared/deployments/event.ts";
import { lanesOf } from "../../../shared/deployments/operations.ts";
import { spentEvents } from "../../../shared/deployments/retention.ts";
import { groupBy } from "../../../shared/lib/collections.ts";
import { DAY, MINUTE, RETENTION } from "../../../shared/lib/time.ts";
import { redelivered, webhookBodies } from "../../support/deployment-history.ts";
import { deploymentsOf, sent, t } from "../../support/deployments.ts";

const SETTINGS = { seed: 20_260_601, numRuns: 150 };
const events = webhookBodies(60).map((bodies) => bodies.flatMap(({ type, body }) => sent(type, body)));
const operationsOf = (all) =>
  [...groupBy(all, subjectOf).values()]
    .flatMap((some) => lanesOf(some))
    .flatMap(({ operations }) => operations.map(({ events }) => events));

function kept(all, age) {
  const spent = new Set(
    [...groupBy(all, subjectOf).values()].flatMap((some) => spentEvents(some, () => t(0), t(0) + age)),
  );
  return all.filter((event) => !spent.has(event));
}

test("any order and repetition of the same events gives the same records", () => {
  const pairs = events.chain((all) => fc.tuple(fc.constant(all), redelivered(all)));
  fc.assert(
    fc.property(pairs, ([all, again]) => {
      expect(deploymentsOf(structuredClone(again))).toEqual(deploymentsOf(all));
    }),
    SETTINGS,
  );
});

test("every event is in exactly one deployment, whose id is its own and whose end follows its start", () => {
  fc.assert(
    fc.property(events, (all) => {
      const operations = operationsOf(all);
      expect(operations.flat()).toHaveLength(all.length);
      expect(new Set(operations.flat()).size).toBe(all.length);

      const found = deploymentsOf(all);
      expect(new Set(found.map(({ id }) => id)).size).toBe(operations.length);
      expect(found.filter(({ startedAt, finishedAt }) => finishedAt < startedAt)).toEqual([]);
    }),
    SETTINGS,
  );
});

test("dropping repeated events changes no record", () => {
  let dropped = 0;
  fc.assert(
    fc.property(events, (all) => {
      const rest = kept(all, DAY);
      dropped += all.length - rest.length;
      expect(deploymentsOf(rest)).toEqual(deploymentsOf(all));
    }),
    SETTINGS,
  );
  expect(dropped).toBeGreaterThan(0);
});

test("a day of Flux's successes shrinks to the first and the last once it has settled, and goes when it is old", () => {
  const day = Array.from({ length: 144 }, (_, index) => ({
    source: "flux",
    ref: { kind: "Kustomization", name: "apps" },
    phase: "succeeded",
    revisions: ["a"],
    at: t(index * 600),
  }));
  expect(kept(day, MINUTE)).toEqual(day);
  expect(kept(day, DAY)).toEqual([day[0], day[143]]);
  expect(kept(day, RETENTION + DAY)).toEqual([]);
});
