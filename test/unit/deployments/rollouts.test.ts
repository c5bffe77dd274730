import { expect, test } from "vitest";
import { application, canary, fluxEvent, makeKustomization } from "../../../cli/demo/gitops-objects.ts";
import { iso } from "../../../shared/lib/time.ts";
import { deploymentsOf, polled, sent, t } from "../../support/deployments.ts";

const checkout = (revision, state, start, changed = start, rest = {}) =>
  canary("checkout", { revision, state, startedAt: t(start), changedAt: t(changed), application: "shop", ...rest });
const rollout = (...args) => sent("rollouts", checkout(...args), { cluster: "prod-eu" });
const sync = (start, rest = {}) => {
  const syncs = [{ revisions: [`r${start}`], startedAt: t(start), finishedAt: t(start + 5) }];
  return sent("argocd", application("shop", { syncs, destination: { name: "eks-eu-1" }, ...rest }));
};
const phases = (...events) => deploymentsOf(...events).map(({ phase }) => phase);
const parents = (...events) => {
  const found = deploymentsOf(...events);
  const rollouts = found.filter(({ source }) => source === "rollouts");
  return rollouts.map(({ parentId }) => found.find(({ id }) => id === parentId)?.revisions[0]);
};

test.each([
  ["progressing", "running", undefined],
  ["paused", "paused", undefined],
  ["healthy", "succeeded", iso(t(300))],
  ["aborted", "aborted", iso(t(300))],
])("a canary that is %s makes its sync %s", (state, phase, finishedAt) => {
  const [parent, child] = deploymentsOf(sync(0), rollout(2, "progressing", 2), rollout(2, state, 2, 300));
  expect([parent.source, parent.phase, parent.finishedAt]).toEqual(["argocd", phase, finishedAt]);
  expect([child.parentId, child.phase]).toEqual([parent.id, phase]);
});

test("a canary that is first seen aborted hours later still belongs to its sync", () => {
  expect(parents(sync(0), polled("prod-eu", checkout(2, "aborted", 2, 20_000)))).toEqual(["r0"]);
});

test("each canary belongs to the sync before it, even while Completed keeps the first one's start", () => {
  const events = [sync(0), rollout(2, "aborted", 2, 60), sync(100), rollout(3, "progressing", 2, 102)];
  expect(parents(events)).toEqual(["r0", "r100"]);
});

test("a Rollout without tracking is tied by the Application's resources, and one of Flux's by its label", () => {
  const resources = [{ group: "argoproj.io", kind: "Rollout", namespace: "default", name: "checkout" }];
  expect(parents(sync(0, { resources }), rollout(2, "paused", 2, 9, { application: undefined }))).toEqual(["r0"]);

  const applied = fluxEvent(makeKustomization("apps", {}), { reason: "Progressing", revision: "k", at: t(4) });
  const labels = { "kustomize.toolkit.fluxcd.io/name": "apps" };
  const events = [sent("flux", applied, { cluster: "prod-eu" }), rollout(2, "paused", 2, 9, { labels })];
  expect(parents(events)).toEqual(["k"]);
});

test.each([
  ["a day after the sync", rollout(2, "aborted", 86_400)],
  ["before the sync", rollout(2, "aborted", -60)],
  ["in another cluster", sent("rollouts", checkout(2, "aborted", 2), { cluster: "prod-us" })],
  ["of another application", rollout(2, "aborted", 2, 2, { application: "blog" })],
])("an update %s has no parent", (_, events) => {
  expect(parents(sync(0), events)).toEqual([undefined]);
});

test("an undo by hand is a deployment of its own", () => {
  expect(parents(sync(0), rollout(2, "healthy", 2, 60), rollout(3, "aborted", 120))).toEqual(["r0", undefined]);
});

test("a retry of an aborted canary is a second attempt, but scaling does not reopen a finished one", () => {
  expect(deploymentsOf(rollout(2, "aborted", 0, 60), rollout(2, "progressing", 0, 120))).toMatchObject([
    { phase: "aborted", attempt: 1 },
    { phase: "running", attempt: 2, startedAt: new Date(t(120)).toISOString() },
  ]);
  expect(phases(rollout(2, "healthy", 0, 60), rollout(2, "progressing", 0, 120))).toEqual(["succeeded"]);
});

test("an update that replaces one in progress supersedes it", () => {
  expect(phases(rollout(2, "paused", 0, 30), rollout(3, "progressing", 0, 90))).toEqual(["superseded", "running"]);
});

test("a status that predates the update is not taken for its success", () => {
  const stale = checkout(3, "healthy", 0, 60);
  stale.metadata.generation = 2;
  expect(phases(sent("rollouts", stale))).toEqual(["running"]);
  expect(polled("prod-eu", stale)).toEqual([]);
});

test("a Rollout that is made again starts new deployments from revision 1", () => {
  const again = checkout(1, "aborted", 900);
  again.metadata.uid = "another";
  expect(phases(rollout(1, "healthy", 0, 60), polled("prod-eu", again))).toEqual(["succeeded", "aborted"]);
});
