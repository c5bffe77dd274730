import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { application, canary, commit, makeHelmRelease } from "../../cli/demo/gitops-objects.ts";
import { makeDaemonSet, makeDeployment, makeStatefulSet } from "../../cli/demo/objects.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { eventually } from "../support/fleetlamp.ts";
import { describeOutside } from "../support/outside.ts";
import { serveControlPlanes } from "../support/real-fleet.ts";

// The workload controllers are real. The tests play the kubelet, and write the statuses of Argo's and Flux's objects.

let eu;
let us;
let lamp;
beforeAll(async () => {
  [eu, us] = await Promise.all([
    startControlPlane({ controllers: true, scheduler: true }),
    startControlPlane({ controllers: true }),
  ]);
  await eu.addNode("node");
  lamp = await serveControlPlanes({ "prod-eu": eu, "prod-us": us });
});
afterAll(() => Promise.all([lamp?.close(), eu?.stop(), us?.stop()]));

const imageOf = (name, tag) => `registry.example.com/${name}:${tag}`;
const isOf = (name) => (pod) => pod.metadata.labels["app.kubernetes.io/name"] === name;
const setImage = (plane, name, tag, kind = "deployment") =>
  plane.kubectl(["set", "image", `${kind}/${name}`, `${name}=${imageOf(name, tag)}`]);
const rolloutStatus = (plane, name, kind = "deployment") =>
  plane.kubectl(["rollout", "status", `${kind}/${name}`, "--watch=false"]);
const landingOf = (name, revision) => lamp.get(`/api/applications/${name}/landing?revision=${revision}`);
const deploymentsOf = async (name) => (await lamp.get(`/api/deployments?application=${name}`)).items;

/** Starts new pods until kubectl calls the rollout done. Old pods go on terminating unless `reap` is set. */
const rollOut = (plane, name, { kind = "deployment", reap = false } = {}) =>
  eventually(async () => {
    if (reap) await plane.reapPods();
    await plane.markPodsReady({ wanted: isOf(name) });
    expect(await rolloutStatus(plane, name, kind)).toMatch(/successfully rolled out|roll out complete/);
  });

async function install(plane, name, options = {}, make = makeDeployment) {
  const podSpec = make === makeDaemonSet ? {} : { nodeName: "node" };
  const { status: _status, ...manifest } = make(name, { replicas: 2, image: imageOf(name, "1"), podSpec, ...options });
  await plane.apply(manifest);
  await rollOut(plane, name, { kind: manifest.kind });
}

async function crash(plane, name, tag) {
  const image = imageOf(name, tag);
  const { metadata } = await eventually(async () => {
    const { items } = await plane.request("GET", "/api/v1/pods");
    return items.find(({ spec }) => spec.containers[0].image === image) ?? expect.fail("No new pod yet");
  });
  const state = { waiting: { reason: "CrashLoopBackOff" } };
  const containerStatuses = [{ name, image, imageID: "", ready: false, restartCount: 1, state }];
  const path = `/api/v1/namespaces/default/pods/${metadata.name}/status`;
  await plane.request("PATCH", path, { status: { phase: "Running", containerStatuses } });
}

test("a good release passes only once the last old pod has gone, also across a restart of Fleetlamp", async () => {
  await Promise.all([install(eu, "shop"), install(us, "shop")]);
  await lamp.refreshAll();
  const waiting = lamp.wait("shop", "2", "--clusters", "env=prod");
  await Promise.all([eu, us].map((plane) => setImage(plane, "shop", "2")));
  await Promise.all([rollOut(eu, "shop", { reap: true }), rollOut(us, "shop")]);
  await eu.reapPods();
  // A restart may be over between two of the command's questions, so Fleetlamp stays down until one has failed.
  await lamp.kill();
  await eventually(() => expect(waiting.printed()).toContain("Fleetlamp did not answer"));
  await lamp.restart();

  await eventually(async () =>
    expect((await landingOf("shop", "2")).clusters).toEqual([
      { cluster: "prod-eu", state: "landed" },
      { cluster: "prod-us", state: "pending", reason: "2 old pods have yet to stop" },
    ]),
  );
  expect(waiting.ended).toBeUndefined();
  await us.reapPods();
  const { code, stdout } = await waiting;
  expect(stdout).toMatch(/Fleetlamp did not answer.*shop 2 landed in prod-eu, prod-us\.\n$/s);
  expect(code).toBe(0);
  const made = { source: "kubernetes", revisions: ["2"], phase: "succeeded", landing: { state: "landed" } };
  expect(await deploymentsOf("shop")).toMatchObject([made, made]);
});

test("a crash loop fails and names its cluster, and an undo is a rollback", async () => {
  await Promise.all([install(eu, "cart"), install(us, "cart")]);
  await lamp.refreshAll();
  await Promise.all([eu, us].map((plane) => setImage(plane, "cart", "2")));
  await rollOut(eu, "cart", { reap: true });
  await crash(us, "cart", "2");
  const { code, stdout } = await lamp.wait("cart", "2");
  expect(stdout).toMatch(/cart 2 failed\..*prod-us: 0 of 2 new pods ready, CrashLoopBackOff\n$/s);
  expect(code).toBe(1);

  await us.kubectl(["rollout", "undo", "deployment/cart"]);
  await rollOut(us, "cart", { reap: true });
  await us.reapPods();
  expect((await lamp.wait("cart", "1", "--clusters", "prod-us")).code).toBe(0);
  expect((await lamp.get("/api/deployments?application=cart&cluster=prod-us")).items).toMatchObject([
    { revisions: ["1"], rollback: true, landing: { state: "landed" } },
    { revisions: ["2"], landing: { state: "failed", reason: "prod-us: 0 of 2 new pods ready, CrashLoopBackOff" } },
  ]);
});

test("a rollout that passes its deadline fails, as it does for kubectl", async () => {
  await install(us, "slow");
  await us.kubectl(["patch", "deployment/slow", "--patch", '{"spec":{"progressDeadlineSeconds":2}}']);
  await setImage(us, "slow", "2");
  const { code, stdout } = await lamp.wait("slow", "2", "--json");
  expect(JSON.parse(stdout).clusters).toEqual([
    { cluster: "prod-us", state: "failed", reason: "0 of 2 new pods ready, ProgressDeadlineExceeded" },
  ]);
  expect(code).toBe(1);
  await expect(rolloutStatus(us, "slow")).rejects.toThrow("exceeded its progress deadline");
});

test.each([
  ["StatefulSet", makeStatefulSet],
  ["DaemonSet", makeDaemonSet],
  ["Deployment", makeDeployment],
])("a %s makes a deployment when its template changes, but not when it is restarted or scaled", async (kind, make) => {
  const name = kind.toLowerCase();
  const settle = async () => {
    await lamp.refresh("prod-eu");
    await rollOut(eu, name, { kind, reap: true });
    await eu.reapPods();
    await lamp.refresh("prod-eu");
  };
  await install(eu, name, {}, make);
  await settle();
  await eu.kubectl(["rollout", "restart", `${kind}/${name}`]);
  await settle();
  if (kind !== "DaemonSet") await eu.kubectl(["scale", `${kind}/${name}`, "--replicas=1"]);
  await settle();
  expect(await deploymentsOf(name)).toEqual([]);

  await eu.kubectl(["set", "env", `${kind}/${name}`, "MODE=fast"]);
  await settle();
  await setImage(eu, name, "2", kind);
  await lamp.refresh("prod-eu");
  expect((await landingOf(name, "2")).state).toBe("pending");
  await settle();
  expect((await landingOf(name, "2")).state).toBe("landed");
  expect(await deploymentsOf(name)).toMatchObject([
    { revisions: ["2"], outcome: "landed" },
    { revisions: ["1"], outcome: "landed" },
  ]);
});

/** Starts a cluster of its own with `prepare`, and stops its API server once each release there has landed. */
async function expectTimeLimitOnceStopped(prepare, releases) {
  const plane = await startControlPlane({ controllers: true });
  onTestFinished(plane.stop);
  await prepare(plane);
  const own = await serveControlPlanes({ "prod-ap": plane });
  onTestFinished(own.close);
  for (const release of releases) expect((await own.wait(...release)).code, release[0]).toBe(0);

  await plane.killApiServer();
  for (const release of releases) {
    const { code, stdout } = await own.wait(...release, "--timeout", "3s");
    expect(stdout).toMatch(/has not landed after 3s\.\n {2}prod-ap: /);
    expect(code).toBe(2);
  }
}

test("a stopped API server ends at the time limit, though the revision had landed when it was last read", () =>
  expectTimeLimitOnceStopped((plane) => install(plane, "shop"), [["shop", "1"]]));

describeOutside("through GitOps objects", (path) => {
  const CRDS = ["application-crd.yaml", "rollout-crd.yaml", "helm.toolkit.fluxcd.io_helmreleases.yaml"];
  const installCrds = (plane) => plane.installCrds(CRDS.map((file) => path("crds", file)));
  beforeAll(() => Promise.all([eu, us].map(installCrds)));

  const namespace = "default";
  const synced = (name, cluster, ...revisions) =>
    application(`${name}-${cluster}`, {
      namespace,
      destination: { name: cluster, namespace },
      resources: [{ group: "apps", version: "v1", kind: "Deployment", namespace, name }],
      syncs: revisions.map((revision) => ({
        revisions: [revision],
        startedAt: Date.now() - SECOND,
        finishedAt: Date.now(),
      })),
    });
  const ofRelease = (name) => ({
    labels: { "helm.toolkit.fluxcd.io/name": name, "helm.toolkit.fluxcd.io/namespace": namespace },
  });
  const released = (name, chartVersion) =>
    makeHelmRelease(name, { namespace, releases: [{ chartVersion, deployedAt: Date.now() }] });
  const rollout = (state, revision) =>
    canary("promo", { revision, state, startedAt: Date.now(), image: imageOf("promo", revision) });

  /** Writes a new spec, and then the status in which its controller has seen that spec. */
  async function put(plane, manifest) {
    const [stored] = await plane.apply({ ...manifest, status: undefined });
    const { metadata } = stored;
    const path = `/apis/argoproj.io/v1alpha1/namespaces/default/rollouts/${metadata.name}/status`;
    const status = { ...manifest.status, observedGeneration: String(metadata.generation) };
    await plane.request("PUT", path, { ...stored, status });
  }

  test.each([
    ["an Application on a hub", "checkout", commit, (name, id) => eu.apply(synced(name, "prod-us", id)), {}],
    ["a HelmRelease", "cache", (n) => `7.${n}.0`, (name, id) => us.apply(released(name, id)), ofRelease("cache")],
  ])("%s leads from its revision to the pods, and is listed once", async (_, name, revisionOf, report, options) => {
    await install(us, name, options);
    await report(name, revisionOf(1));
    await lamp.refreshAll();

    const waiting = lamp.wait(name, revisionOf(2).slice(0, 7));
    await setImage(us, name, "2");
    await report(name, revisionOf(2));
    await rollOut(us, name);
    await lamp.refreshAll();
    await lamp.refreshAll();
    expect((await landingOf(name, revisionOf(2))).clusters).toMatchObject([{ reason: "2 old pods have yet to stop" }]);
    expect(waiting.ended).toBeUndefined();
    await us.reapPods();
    expect((await waiting).code).toBe(0);

    await setImage(us, name, "3");
    await report(name, revisionOf(3));
    await crash(us, name, "3");
    const { code, stdout } = await lamp.wait(name, revisionOf(3));
    expect(stdout).toContain("prod-us: 0 of 2 new pods ready, CrashLoopBackOff");
    expect(code).toBe(1);
    await eventually(async () => {
      await lamp.refreshAll();
      expect((await lamp.get(`/api/deployments?q=${name}`)).items).toMatchObject([
        { revisions: [revisionOf(3)], phase: "succeeded", landing: { state: "failed" } },
        { revisions: [revisionOf(2)], phase: "succeeded", landing: { state: "landed" } },
        { revisions: [revisionOf(1)] },
      ]);
    });
  });

  test("a paused canary is waited for, an aborted one fails, and a promoted one passes", async () => {
    await put(us, rollout("paused", 2));
    await lamp.refreshAll();
    const paused = await lamp.wait("promo", "2", "--timeout", "8s");
    expect(paused).toMatchObject({ code: 2, stdout: expect.stringMatching(/prod-us: .*CanaryPauseStep\n$/) });
    await put(us, rollout("aborted", 2));
    expect(await lamp.wait("promo", "2")).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/prod-us: .*Aborted/),
    });
    await put(us, rollout("healthy", 3));
    expect((await lamp.wait("promo", "3")).code).toBe(0);
  });

  test("a stopped API server ends each at the time limit", () =>
    expectTimeLimitOnceStopped(
      async (plane) => {
        await installCrds(plane);
        await Promise.all([install(plane, "checkout"), install(plane, "cache", ofRelease("cache"))]);
        await plane.apply(synced("checkout", "prod-ap", commit(1)), released("cache", "7.1.0"));
        await put(plane, rollout("healthy", 1));
      },
      [
        ["checkout", commit(1)],
        ["cache", "7.1.0"],
        ["promo", "1"],
      ],
    ));
});
