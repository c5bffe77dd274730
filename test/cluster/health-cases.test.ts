import { readdirSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { startFleetlamp } from "../support/fleetlamp.ts";
import { describeOutside } from "../support/outside.ts";

describeOutside("Argo CD's own test objects, through the collector and the API", (path) => {
  const load = (...parts) => JSON.parse(readFileSync(path(...parts), "utf8"));
  const applications = readdirSync(path("argo-applications")).map((source) => {
    const object = load("argo-applications", source);
    const reported = object.status?.health?.status ?? "Unknown";
    return { source, object, expected: object.metadata?.deletionTimestamp ? "Progressing" : reported };
  });
  const cases = [...load("health-cases.json"), ...applications].map(({ object, ...rest }, index) => ({
    ...rest,
    object: { ...object, metadata: { ...object.metadata, name: `case-${index}`, namespace: "cases" } },
  }));

  let cluster;
  let lamp;
  beforeAll(async () => {
    cluster = await startFakeCluster();
    cluster.apply(cases.map(({ object }) => object));
    lamp = await startFleetlamp({ config: { clusters: [{ name: "c", url: cluster.url, token: "cluster-token" }] } });
    await lamp.refresh("c");
  });
  afterAll(() => Promise.all([lamp?.close(), cluster?.close()]));

  test.each(cases)("$source is $expected", async ({ object, expected }) => {
    const { items } = await lamp.get(`/api/clusters/c/resources?kind=${object.kind}&name=${object.metadata.name}`);
    expect(items.map(({ health }) => health)).toEqual([expected]);
    if (expected !== "Healthy") expect(items[0].message).toBeTruthy();
  });
});
