import { expect, test } from "vitest";
import { application } from "../../../cli/demo/gitops-objects.ts";
import { iso } from "../../../shared/lib/time.ts";
import { deploymentsOf, polled, sent, t } from "../../support/deployments.ts";

/** Events like "7 a running", which is run 7 at revision a. They have no time, and arrive ten seconds apart. */
const runs = (script, fields = {}) =>
  script.split(", ").flatMap((line, index) => {
    const [id, revision, phase] = line.split(" ");
    return sent("generic", { id, application: "blog", revision, phase, ...fields }, { now: t(10 * index) });
  });

const outline = (...events) =>
  deploymentsOf(...events)
    .map(({ revisions, attempt, phase, rollback }) => `${revisions}${attempt} ${phase}${rollback ? " rollback" : ""}`)
    .join(", ");

test.each([
  ["1 a running, 1 a paused, 1 a running", "a1 running"],
  ["1 a running, 1 a failed, 1 a running", "a1 failed, a2 running"],
  ["1 a running, 1 a failed, 1 a running, 1 a succeeded", "a1 failed, a2 succeeded"],
  ["1 a failed, 1 a succeeded", "a1 failed, a2 succeeded"],
  ["1 a succeeded, 1 a failed", "a1 succeeded, a2 failed"],
  ["1 a running, 1 a aborted, 1 a failed", "a1 failed"],
  ["1 a succeeded, 1 a succeeded", "a1 succeeded"],
  ["1 a succeeded, 1 b succeeded", "a1 succeeded, b2 succeeded"],
  ["1 a succeeded, 2 b running, 1 a succeeded", "a1 succeeded, b1 running"],
  ["1 a succeeded, 2 b succeeded, 1 a succeeded", "a1 succeeded, b1 succeeded, a2 succeeded rollback"],
  ["1 a running, 1 a succeeded, 2 b succeeded, 1 a running", "a1 succeeded, b1 succeeded, a2 running rollback"],
  ["1 a running, 2 b succeeded, 1 a running", "a1 superseded, b1 succeeded, a2 running"],
  ["1 a running, 2 b running, 2 b succeeded, 1 a succeeded", "a1 succeeded, b1 succeeded"],
  [
    "1 a succeeded, 2 b succeeded, 3 a failed, 4 a succeeded",
    "a1 succeeded, b1 succeeded, a1 failed, a1 succeeded rollback",
  ],
  ["1 a succeeded, 2 b failed, 3 a succeeded", "a1 succeeded, b1 failed, a1 succeeded rollback"],
  ["1 a succeeded, 2 a succeeded", "a1 succeeded, a1 succeeded"],
])("%s gives %s", (script, expected) => {
  expect(outline(runs(script))).toBe(expected);
});

const run = (fields, options?) => sent("generic", { id: 1, application: "blog", revision: "a", ...fields }, options);

test("a stated attempt holds, whatever the order of arrival", () => {
  const second = run({ phase: "failed", attempt: "2" }, { now: t(0) });
  const first = run({ phase: "failed", attempt: 1, at: iso(t(-60)) }, { now: t(5) });
  expect(outline(second, first)).toBe("a1 failed, a2 failed");
});

test("a second attempt keeps the first one's id for the first, and does not take its start", () => {
  const failed = run({ phase: "failed", startedAt: iso(t(0)), at: iso(t(60)) });
  const again = ["running", "succeeded"].map((phase, index) =>
    run({ phase, startedAt: iso(t(0)), at: iso(t(600 + 30 * index)) }),
  );
  expect(deploymentsOf(failed, again)).toMatchObject([
    { id: deploymentsOf(failed)[0].id, durationSeconds: 60 },
    { startedAt: iso(t(600)), durationSeconds: 30 },
  ]);
});

test.each(["at", "startedAt"])("a CI event whose %s is hours ahead is refused", (field) => {
  expect(() => run({ phase: "running", [field]: iso(t(7200)) }, { now: t(0) })).toThrow(
    `${field}: ${iso(t(7200))} is in the future`,
  );
});

test("a controller whose clock is ahead does not supersede the next sync", () => {
  const sync = (revision, start) => application("shop", { syncs: [{ revisions: [revision], startedAt: t(start) }] });
  expect(outline(polled("hub", sync("a", 7200), t(0)), polled("hub", sync("b", 60), t(60)))).toBe(
    "a1 superseded, b1 running",
  );
});

test("a webhook bound to one cluster refuses an event for an unknown one, and says how to mend it", () => {
  const bound = { cluster: "prod-eu" };
  const remote = application("shop", {
    syncs: [{ revisions: ["a"], startedAt: t(0) }],
    destination: { name: "staging" },
  });
  expect(() => run({ phase: "running", cluster: "staging" }, bound)).toThrow(/about "staging".*aliases/);
  expect(() => sent("argocd", remote, bound)).toThrow(/about "staging".*aliases/);
  expect(run({ phase: "running", cluster: "eks-eu-1" }, bound)).toMatchObject([{ cluster: "prod-eu" }]);
});
