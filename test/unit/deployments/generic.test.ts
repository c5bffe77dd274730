import { expect, test } from "vitest";
import { iso } from "../../../shared/lib/time.ts";
import { deploymentsOf, sent, t } from "../../support/deployments.ts";

const run = (fields, now?) => sent("generic", { id: 7, application: "blog", ...fields }, { now });

test("the events of one run make one deployment", () => {
  const started = run({
    phase: "running",
    at: iso(t(0)),
    cluster: "eks-eu-1",
    url: "https://u:p@ci.example.com/?run=7",
  });
  const ended = run({
    id: "7",
    phase: "succeeded",
    at: "2026-06-01T02:01:00+02:00",
    cluster: "prod-eu",
    revision: "a",
  });
  expect(deploymentsOf(ended, started)).toMatchObject([
    { cluster: "prod-eu", revisions: ["a"], durationSeconds: 60, url: "https://ci.example.com/?run=7" },
  ]);
});

test("a start without a time that arrives late does not reopen a failure", () => {
  expect(deploymentsOf(run({ phase: "failed" }, t(0)), run({ phase: "running" }, t(5)))).toMatchObject([
    { phase: "failed" },
  ]);
});

test("a run of which only the end is known has no duration", () => {
  expect(deploymentsOf(run({ phase: "succeeded" }))[0]).not.toHaveProperty("durationSeconds");
});

test("the blanks of unset variables count as absent", () => {
  expect(run({ phase: "running", at: "", url: "", cluster: null, revision: "" })).toEqual(run({ phase: "running" }));
});

test.each([
  [{ phase: "done" }, /^phase: /],
  [{ phase: "running", id: undefined }, /^id: /],
  [{ phase: "running", at: "yesterday" }, /^at: must be an RFC 3339 time/],
  [{ phase: "running", url: "javascript:alert(1)" }, /^url: /],
  [{ phase: "running", revison: "a" }, /"revison"/],
])("%j is refused with %s", (fields, error) => {
  expect(() => run(fields)).toThrow(error);
});
