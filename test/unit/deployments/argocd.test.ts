import { expect, test } from "vitest";
import { application } from "../../../cli/demo/gitops-objects.ts";
import { eventIn } from "../../../shared/deployments/receive.ts";
import { iso } from "../../../shared/lib/time.ts";
import { clusters, deploymentsOf, polled, sent, t } from "../../support/deployments.ts";

const sync = (revision, start, end?, rest = {}) => ({
  revisions: [revision].flat(),
  startedAt: t(start),
  finishedAt: end && t(end),
  ...rest,
});
const shop = (...syncs) => application("shop", { syncs, destination: { name: "eks-eu-1" } });
const hook = (body, options?) => sent("argocd", body, options);
const outline = (...events) => deploymentsOf(...events).map(({ revisions, phase }) => `${revisions} ${phase}`);

test("the end of a sync that arrives before its start makes one finished deployment", () => {
  expect(deploymentsOf(hook(shop(sync("a", 0, 40, { username: "ci" }))), hook(shop(sync("HEAD", 0))))).toEqual([
    {
      id: expect.any(String),
      landing: { state: "unknown", reason: expect.stringContaining("Not verified") },
      outcome: "unverified",
      attempt: 1,
      source: "argocd",
      cluster: "prod-eu",
      application: "shop",
      ref: { group: "argoproj.io", kind: "Application", namespace: "argocd", name: "shop" },
      revisions: ["a"],
      repositories: ["https://git.example.com/shop.git"],
      phase: "succeeded",
      startedAt: iso(t(0)),
      finishedAt: iso(t(40)),
      durationSeconds: 40,
      actor: "ci",
      message: "successfully synced (all tasks run)",
    },
  ]);
});

test("a deployment keeps its id from its start to its end", () => {
  const started = hook(shop(sync("a", 0)));
  expect(deploymentsOf(started, hook(shop(sync("a", 0, 9))))[0].id).toBe(deploymentsOf(started)[0].id);
});

test("every source's revision is kept, in order", () => {
  const [{ revisions, repositories }] = deploymentsOf(hook(shop(sync(["1.4.0", "b", "b"], 0, 5))));
  expect(revisions).toEqual(["1.4.0", "b", "b"]);
  expect(repositories).toHaveLength(3);
});

test("a rollback is a new deployment, and a second sync of one revision is no rollback", () => {
  const found = deploymentsOf(
    polled("hub", shop(sync("a", 0, 5), sync("b", 10, 15), sync("a", 20, 25), sync("a", 30, 35))),
  );
  expect(found.map(({ rollback }) => rollback)).toEqual([undefined, undefined, true, undefined]);
});

test("a sync whose end was lost is superseded by the next, until history says that it succeeded", () => {
  const webhooks = [hook(shop(sync("a", 0))), hook(shop(sync("b", 60)))];
  expect(outline(webhooks)).toEqual(["a superseded", "b running"]);
  expect(outline(webhooks, polled("hub", shop(sync("a", 0, 5), sync("b", 60))))).toEqual(["a succeeded", "b running"]);
});

test.each([
  ["Failed", "one or more objects failed to apply", "failed"],
  ["Error", "ComparisonError", "failed"],
  ["Failed", "Operation terminated", "aborted"],
  ["Terminating", "", "running"],
])("the phase %s with %j is %s", (phase, message, expected) => {
  expect(outline(hook(shop(sync("a", 0, 5, { phase, message }))))).toEqual([`a ${expected}`]);
});

test("history without a start, from an old Argo CD, joins its operation", () => {
  const old = shop(sync("a", 0, 5), sync("b", 10, 15));
  for (const entry of old.status.history) entry.deployStartedAt = undefined;
  expect(outline(polled("hub", old))).toEqual(["a succeeded", "b succeeded"]);
});

test("a dry run, a self-heal and an application that never synced are no deployments", () => {
  const withSync = (fields) => {
    const body = shop(sync("a", 0, 5));
    Object.assign(body.status.operationState.operation.sync, fields);
    return body;
  };
  const bodies = [withSync({ dryRun: true }), withSync({ resources: [{ kind: "Service", name: "shop" }] }), shop()];
  expect(bodies.flatMap((body) => hook(body))).toEqual([]);
});

test("an in-cluster application takes its cluster from polling, without a double", () => {
  const local = application("shop", { syncs: [sync("a", 0, 5)] });
  expect(deploymentsOf(hook(local))).toMatchObject([{ destination: "https://kubernetes.default.svc" }]);
  expect(deploymentsOf(hook(local), polled("hub", local))).toMatchObject([{ cluster: "hub" }]);

  const withoutUid = { ...local, metadata: { name: "shop", namespace: "argocd" } };
  expect(deploymentsOf(hook(withoutUid), polled("hub", local))).toMatchObject([{ cluster: "hub" }]);
});

test("an application for an unknown destination is not put down to its hub", () => {
  const [found] = deploymentsOf(
    polled("hub", application("x", { syncs: [sync("a", 0)], destination: { name: "far" } })),
  );
  expect([found.cluster, found.destination]).toEqual([undefined, "far"]);
});

test("with one cluster, a webhook's in-cluster application is there, and one for elsewhere is not", () => {
  const clusterOf = (destination) =>
    eventIn(application("shop", { syncs: [sync("a", 0)], destination }), { type: "argocd" }, [clusters[0]], t(0))
      .cluster;
  expect([{ name: "in-cluster" }, { name: "far" }].map(clusterOf)).toEqual(["hub", undefined]);
});

test("a webhook that is bound to a cluster cannot write to another", () => {
  expect(hook(shop(sync("a", 0)), { cluster: "prod-eu" })).toHaveLength(1);
  expect(() => hook(shop(sync("a", 0)), { cluster: "prod-us" })).toThrow(/only to the cluster "prod-us"/);
});

test("no event holds Helm values, plugin settings or a URL's credentials", () => {
  const message =
    "`helm template . --set db.password=SECRET --include-crds` failed: https://u:SECRET@git.example.com/x";
  const body = shop(sync("a", 0, 5), sync("b", 10, 15, { phase: "Error", message }));
  body.spec.destination = { server: "https://admin:SECRET@k8s.example.com" };
  Object.assign(body.spec.source, {
    repoURL: "https://deploy:SE/CRET@SECRET@git.example.com/shop.git?token=SECRET",
    helm: { values: "key: SECRET", valuesObject: { key: "SECRET" }, parameters: [{ name: "a", value: "SECRET" }] },
    plugin: { env: [{ name: "TOKEN", value: "SECRET" }] },
  });
  const stored = JSON.stringify([hook(body), polled("hub", body)]);
  expect(stored).toContain("https://git.example.com/shop.git");
  expect(stored).not.toContain("CRET");
});

test.each([
  [{}, "metadata"],
  [{ metadata: { name: "" } }, "metadata.name"],
  [{ kind: "Rollout", metadata: { name: "a" } }, "kind"],
  [{ metadata: { name: "a", uid: null }, status: { operationState: { phase: 3 } } }, "status.operationState.phase"],
  [{ metadata: { name: "a" }, status: { operationState: { phase: "Running" } } }, "status.operationState.startedAt"],
  [
    { metadata: { name: "a" }, status: { operationState: { phase: "Running", startedAt: "<no value>" } } },
    "status.operationState.startedAt",
  ],
])("%j is refused for its %s", (body, field) => {
  expect(() => hook(body)).toThrow(new RegExp(`^${field}: `));
});

test("a revision too large to store is refused", () => {
  expect(() => hook(shop(sync("a".repeat(70_000), 0)))).toThrow("64 KiB");
});
