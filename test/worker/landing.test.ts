import { expect, onTestFinished, test } from "vitest";
import { application, commit, makeKustomization } from "../../cli/demo/gitops-objects.ts";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeDeployment, makePod, makeReplicaSet } from "../../cli/demo/objects.ts";
import { iso, MINUTE } from "../../shared/lib/time.ts";
import { deliver } from "../support/deployments.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";
import { startReceiver } from "../support/receiver.ts";

const ci = { name: "ci", type: "generic", secret: "secret-of-ci" };

function shop(tag, { waiting = undefined, ...options } = {}) {
  const shape = { image: `registry.example.com/shop:${tag}`, replicas: 1, available: waiting ? 0 : 1 };
  const top = makeDeployment("shop", { ...shape, ...options });
  const owner = makeReplicaSet(top, shape);
  return [top, owner, makePod("shop", { owner, node: "node", waiting })];
}

async function start(objects = shop("1")) {
  const [eu, us, receiver] = await Promise.all([startFakeCluster(), startFakeCluster(), startReceiver()]);
  for (const cluster of [eu, us]) cluster.apply(objects);
  const config = {
    refresh: "1h",
    clusters: Object.entries({ eu, us }).map(([name, { url }]) => ({ name, url, labels: { env: "prod" } })),
    webhooks: [ci],
    notify: [receiver.entry("ops", "webhook", { audience: "operators" })],
  };
  const lamp = await startFleetlamp({ config });
  onTestFinished(() => Promise.all([lamp, eu, us, receiver].map((each) => each.close())));
  const refresh = () => Promise.all(["eu", "us"].map(lamp.refresh));
  await refresh();
  return {
    ...{ eu, us, lamp, receiver, config, refresh },
    report: (body) => deliver(lamp.url, ci, { application: "shop", phase: "succeeded", ...body }),
    outline: async (query = "", from = lamp) =>
      (await from.get(`/api/deployments?${query}`)).items.map((each) =>
        [each.source, each.cluster, each.revisions, each.outcome].join(" "),
      ),
    landing: (query) => lamp.get(`/api/applications/shop/landing?${query}`),
  };
}

test("a reported success that crash-loops fails in the record, the metrics, a message and a backup", async () => {
  const { eu, us, lamp, receiver, config, refresh, report, outline } = await start();
  eu.apply(shop("2"));
  us.apply(shop("2", { waiting: "CrashLoopBackOff" }));
  for (const cluster of ["eu", "us"])
    await report({ id: 1, cluster, revision: "2", committedAt: iso(Date.now() - 10 * MINUTE) });
  await refresh();
  expect(await outline()).toEqual(["generic us 2 failed", "generic eu 2 landed"]);
  expect((await lamp.get("/api/deployments/metrics")).overall).toMatchObject({
    failureRate: { value: 0.5 },
    leadTime: { sampleSize: 1 },
  });
  expect(await lamp.get("/metrics")).toContain('fleetlamp_deployments_failed{application="shop",cluster="us"} 1\n');
  await eventually(() => expect(receiver.delivered("ops")).not.toEqual([]));
  expect(receiver.delivered("ops").map(({ json }) => json)).toMatchObject([
    {
      type: "deployment.failed",
      data: { deployment: { landing: { reason: "us: 0 of 1 new pod ready, CrashLoopBackOff" } } },
    },
  ]);

  // The clusters trade places, and the finished deployments keep the landings that they had.
  eu.apply(shop("2", { waiting: "CrashLoopBackOff" }));
  us.apply(shop("3"));
  await refresh();
  const after = ["kubernetes us 3 landed", "generic us 2 failed", "generic eu 2 landed"];
  expect(await outline()).toEqual(after);
  expect(await outline("revision=3")).toEqual([after[0]]);
  expect(await outline("revision=4")).toEqual([]);
  expect(await outline("outcome=failed")).toEqual([after[1]]);

  const restored = await startFleetlamp({ config: { ...config, notify: [] } });
  onTestFinished(restored.close);
  await restored.post("/api/import", (await lamp.request("GET", "/api/export")).text);
  await Promise.all(["eu", "us"].map(restored.refresh));
  expect(await outline("", restored)).toEqual(after);
});

test("what cannot be seen is not verified, and a question that makes no sense is refused", async () => {
  const { lamp, report, landing, outline } = await start();
  await report({ id: 1, application: "blog", cluster: "eu", revision: "1" });
  await report({ id: 2, cluster: "elsewhere", revision: "1" });
  expect(await outline()).toEqual(["generic  1 unverified", "generic eu 1 unverified"]);

  expect(await landing("revision=1&clusters=env=prod")).toMatchObject({ state: "landed", clusters: { length: 2 } });
  expect((await landing("revision=10")).state).toBe("pending");
  expect((await landing(`revision=1&since=${iso(Date.now() + MINUTE)}`)).state).toBe("pending");
  expect(await lamp.get("/api/applications/blog/landing?revision=1")).toMatchObject({ state: "pending", clusters: [] });
  for (const query of ["clusters=env=dev", "clusters=ap", "clusters=", "revision=", "revison=1"])
    expect((await lamp.request("GET", `/api/applications/shop/landing?${query}`)).status, query).toBe(400);
});

test("a commit reaches its workloads through an Application, a Kustomization or an image tag", async () => {
  const labels = { "kustomize.toolkit.fluxcd.io/name": "apps", "kustomize.toolkit.fluxcd.io/namespace": "flux-system" };
  const { eu, us, lamp, refresh, landing } = await start();
  const id = commit("release");
  const states = async () => {
    // A sync counts only after a read that began after it was heard of.
    await refresh();
    await refresh();
    return (await landing(`revision=${id.slice(0, 7)}`)).clusters.map(({ state }) => state);
  };
  const sync = (more) =>
    application("shop-us", {
      destination: { name: "us" },
      resources: [{ group: "apps", kind: "Deployment", namespace: "default", name: "shop" }],
      syncs: [{ revisions: [id], startedAt: Date.now(), ...more }],
    });

  eu.apply(shop(`main-${id.slice(0, 9)}`), sync({}));
  expect(await states()).toEqual(["landed", "pending"]);
  eu.apply(shop("2"), sync({ finishedAt: Date.now(), phase: "Failed" }));
  expect(await states()).toEqual(["pending", "failed"]);
  eu.apply(shop("2", { labels }), makeKustomization("apps", { revision: `main@sha1:${id}`, reconciledAt: Date.now() }));
  eu.apply(sync({ finishedAt: Date.now() }));
  expect(await states()).toEqual(["landed", "landed"]);

  us.apply(shop("1", { annotations: { "fleetlamp/application": "store" } }));
  await refresh();
  expect((await lamp.get("/api/applications")).items).toMatchObject([
    { name: "shop", clusters: [{ cluster: "eu", revision: "2", state: "landed" }] },
    { name: "store", clusters: [{ cluster: "us", images: ["registry.example.com/shop:1"], synced: [id] }] },
  ]);
});
