import { expect, test } from "vitest";
import { application, makeKustomization } from "../../../cli/demo/gitops-objects.ts";
import { pollEvents } from "../../../shared/deployments/polled.ts";
import { iso } from "../../../shared/lib/time.ts";
import { clusters, t } from "../../support/deployments.ts";
import { inventoryOf, recordOf } from "../../support/inventory.ts";

/** What is told when a refresh sees one object go through these states, of which the first was known. */
function told(...states) {
  const of = (kind) => {
    const records = kind.kind === states[0].kind ? states.map((state) => recordOf(kind, state)) : [];
    return records.slice(1).map((after, index) => ({ before: records[index], after }));
  };
  const poll = { inventory: inventoryOf(states.slice(-1)), changes: { of, continuity: () => "watched" } };
  const events = pollEvents({ ...poll, cluster: "hub", clusters, now: t(9000) });
  return events.map(({ revisions, phase, at }) => `${revisions} ${phase} ${(at - t(0)) / 1000}`);
}

const sync = (revision, at, phase) => ({ revisions: [revision], startedAt: t(at), finishedAt: t(at + 5), phase });
const apps = (revision, at) => makeKustomization("apps", { revision, reconciledAt: t(at) });

test("a change that is not about a deployment tells nothing", () => {
  const syncs = [sync("a", 0, "Succeeded")];
  expect(told(application("shop", { syncs }), application("shop", { syncs, health: "Degraded" }))).toEqual([]);
});

test("a sync that failed and was replaced between two refreshes is told", () => {
  const states = [[], [sync("a", 0, "Failed")], [sync("b", 10, "Running")]];
  expect(told(...states.map((syncs) => application("shop", { syncs })))).toEqual(["a failed 5", "b running 10"]);
});

test("Flux's pass through Unknown at each interval tells nothing", () => {
  const working = apps("a", 600);
  working.status.conditions[0].status = "Unknown";
  expect(told(apps("a", 0), working, apps("a", 601))).toEqual([]);
});

test("a return to a revision that is still in the history is told", () => {
  const withHistory = (...entries) => {
    const object = apps(...entries[0]);
    object.status.history = entries.map(([revision, at]) => ({
      metadata: { revision },
      lastReconciled: iso(t(at)),
      lastReconciledStatus: "ReconciliationSucceeded",
    }));
    return object;
  };
  expect(told(withHistory(["b", 60], ["a", 0]), withHistory(["a", 120], ["b", 60]))).toContain("a succeeded 120");
});

test("a new revision under an unchanged condition is dated when it was seen", () => {
  expect(told(apps("a", 0), apps("b", 0))).toEqual(["b succeeded 9000"]);
});
