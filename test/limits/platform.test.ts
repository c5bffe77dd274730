import { expect, onTestFinished, test } from "vitest";
import { listenOnLoopback } from "../../cli/demo/loopback.ts";
import { makeNode, makePod } from "../../cli/demo/objects.ts";
import { startFakeParalus } from "../../cli/demo/paralus/server.ts";
import { groupBy } from "../../shared/lib/collections.ts";
import { componentFor, direct, startClusterWithWeb, web } from "../support/faults.ts";
import { eventually } from "../support/fleetlamp.ts";
import { startMetered } from "../support/metered.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

async function closing(starting) {
  const started = await starting;
  onTestFinished(() => (started.close ?? started.stop)());
  return started;
}

/** The limits of Workers Paid, none of which local workerd holds a Worker to. */
function expectWithinLimits({ kv, subrequests, objects }) {
  for (const [key, writes] of groupBy(kv.writes, ({ key }) => key)) {
    for (const [index, { at, bytes }] of writes.entries()) {
      expect(bytes, `the size of ${key}`).toBeLessThanOrEqual(25 * 1024 * 1024);
      expect(at - (writes[index - 1]?.at ?? 0), `the time between writes of ${key}`).toBeGreaterThanOrEqual(1000);
    }
  }
  expect(kv.mostInOneInvocation).toBeLessThanOrEqual(1000);
  expect(subrequests.queued, "requests beyond six connections").toBe(0);
  expect(subrequests.mostInOneInvocation).toBeLessThanOrEqual(10_000);
  for (const [name, { largestRow, mostParameters }] of Object.entries(objects)) {
    expect(largestRow, `the largest row of ${name}`).toBeLessThanOrEqual(2_000_000);
    expect(mostParameters, `the bound parameters of ${name}`).toBeLessThanOrEqual(100);
  }
}

const writesTo = ({ kv }, wanted) => kv.writes.filter(({ key }) => key === wanted);

test("a refresh with nothing changed lists only metrics, rewrites no record and makes one KV write", async () => {
  const cluster = await closing(startClusterWithWeb());
  const metrics = { apiVersion: "metrics.k8s.io/v1beta1", kind: "NodeMetrics", metadata: { name: "a" } };
  const usage = { timestamp: new Date().toISOString(), window: "20s", usage: { cpu: "1", memory: "1Gi" } };
  cluster.apply(
    makeNode("a"),
    { ...metrics, ...usage },
    times(600, (index) => makePod(`p${index}`, { node: "a" })),
  );
  const config = { refresh: "30m", clusters: [direct("prod", cluster)], components: [componentFor("prod")] };
  const lamp = await closing(startMetered({ config }));
  await eventually(async () =>
    expect(await (await lamp.miniflare.getKVNamespace("CACHE")).get("public")).toContain("operational"),
  );
  await lamp.refresh("prod");

  expect((await lamp.takeCounts()).objects["collector/prod"].writtenByTable.chunks).toBeGreaterThan(0);
  cluster.requests.length = 0;
  await lamp.refresh("prod");
  const counts = await lamp.counts();
  const lists = cluster.requests.filter(({ query }) => Number(query.limit) > 1);
  expect(lists.map(({ path }) => path)).toEqual(["/apis/metrics.k8s.io/v1beta1/nodes"]);
  expect(counts.objects["collector/prod"].writtenByTable).toEqual({ "kv:state": 1 });
  expect(counts.kv.writes).toMatchObject([{ key: "capacity/prod" }]);
});

test("a storm of refreshes, incidents, alerts and webhooks stays within every limit", async () => {
  const cluster = await closing(startClusterWithWeb());
  const names = times(150, (index) => `part-${index}`);
  const config = {
    refresh: "30m",
    clusters: [direct("prod", cluster)],
    components: names.map((name) => componentFor("prod", { name })),
    webhooks: ["generic", "alertmanager"].map((type) => ({ name: type, type, secret: "secret" })),
  };
  const lamp = await closing(startMetered({ config }));
  const hook = (name, body) => lamp.call("POST", `/hooks/${name}`, body, { token: "secret" });
  cluster.apply(web(0));
  await lamp.refresh("prod");
  const [automatic] = (await lamp.visit("/api/status")).incidents;
  expect(automatic.components).toHaveLength(150);

  const alert = (index) => ({ status: "firing", labels: { fleetlamp_component: names[index % 150], n: `${index}` } });
  await hook("alertmanager", { alerts: times(5000, alert) });
  await lamp.call("DELETE", `/api/incidents/${automatic.id}`);
  // With no change to watch for, a refresh is over in far less than a second.
  cluster.compact();
  for (let round = 0; round < 8; round++) {
    await Promise.all([
      lamp.refresh("prod"),
      lamp.post("/api/incidents", { title: `Storm ${round}`, body: "Wide.", impact: "minor", components: names }),
      ...times(5, (index) => hook("generic", { id: `${round}-${index}`, application: "web", phase: "succeeded" })),
    ]);
  }
  await lamp.post("/api/import", await lamp.get("/api/export"));

  const counts = await lamp.counts();
  for (const key of ["public", "capacity/prod"]) expect(writesTo(counts, key).length).toBeGreaterThan(3);
  expectWithinLimits(counts);
});

test("the largest config that is accepted stays within every limit, and is published", async () => {
  const cluster = await closing(startClusterWithWeb());
  const site = await closing(listenOnLoopback((_, response) => response.end()));
  const labels = Object.fromEntries(times(20, (index) => [`example.com/label-${index}`, "v".repeat(63)]));
  const paralus = await closing(
    startFakeParalus({ clusters: times(1500, (index) => ({ name: `p${index}`, labels })) }),
  );
  const long = (index) => `${index}`.padEnd(200, "語");
  const object = (name) => ({ cluster: "prod", kind: "Deployment", namespace: "default", name });
  const config = {
    refresh: "30m",
    requestTimeout: "2m",
    paralus: { ...paralus.config, publish: true },
    clusters: [
      direct("prod", cluster),
      ...times(499, (index) => ({ name: `c${index}`, publicName: long(`c${index}`) })),
    ],
    components: times(1000, (index) => ({
      name: long(index),
      description: "語".repeat(500),
      targets: [{ http: `${site.url}/${index}`, timeout: "2m" }, ...times(50, (each) => object(`w${index}-${each}`))],
    })),
    maintenance: times(200, (index) => ({
      title: long(index),
      body: "語".repeat(10_000),
      components: [long(index)],
      start: "2099-01-01T00:00",
      duration: index === 0 ? "366d" : "1h",
      repeat: "daily",
    })),
  };
  const lamp = await closing(startMetered({ config }));

  const counts = await eventually(async () => {
    const counts = await lamp.counts();
    expect(Object.keys(counts.objects.journal.writtenByTable)).toEqual(
      expect.arrayContaining(["kv:checks", "kv:paralus", "kv:report/prod", "kv:tracks"]),
    );
    expect(writesTo(counts, "public")).not.toEqual([]);
    return counts;
  }, 120_000);
  expectWithinLimits(counts);
  expect((await lamp.get(`/api/components/${long(999)}`)).targets).toHaveLength(51);
  await eventually(async () => expect((await lamp.visit("/api/status")).components).toHaveLength(1000 + 499 + 1500));
}, 400_000);
