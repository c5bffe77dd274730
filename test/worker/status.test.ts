import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { sendJson } from "../../cli/demo/loopback.ts";
import { makeDeployment, makeNode, makePod } from "../../cli/demo/objects.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";

const checkout = (options) => makeDeployment("checkout", { namespace: "shop", replicas: 4, ...options });
const annotated = (name, annotations) => makeDeployment(name, { namespace: "shop", annotations });

describe("one cluster, from its API to the public status", () => {
  let cluster;
  let lamp;

  beforeEach(async () => {
    cluster = await startFakeCluster({ token: "cluster-token" });
    cluster.apply(
      makeNode("a"),
      makeNode("b"),
      checkout(),
      makePod("web", { node: "a", requests: { cpu: "2", memory: "8Gi" } }),
    );
    lamp = await startFleetlamp({
      config: {
        discovery: true,
        clusters: [
          { name: "prod", publicName: "Europe", publishCapacity: true, url: cluster.url, token: "cluster-token" },
        ],
        components: [
          { name: "Checkout", targets: [{ kind: "Deployment", namespace: "shop", name: "checkout" }] },
          { name: "Ledger", public: false, targets: [{ kind: "Deployment", namespace: "shop", name: "checkout" }] },
        ],
      },
    });
  });
  afterEach(() => Promise.all([lamp?.close(), cluster.close()]));

  /** Makes a change to a cluster that has been read once, and catches up with it. */
  async function after(change) {
    await lamp.refresh("prod");
    change();
    await lamp.refresh("prod");
  }

  test("collection starts by itself, and publishes the public components only", async () => {
    await eventually(async () => expect((await lamp.visit("/api/status")).status).toBe("operational"));
    expect((await lamp.visit("/api/status")).components).toEqual([
      { id: "checkout", name: "Checkout", status: "operational" },
      { id: "europe", name: "Europe", status: "operational", capacity: { cpu: 25, memory: 25 } },
    ]);
    expect(await lamp.visit("/healthz")).toEqual({ collecting: true });
  });

  test("operators see the cluster's figures", async () => {
    await lamp.refresh("prod");
    expect(await lamp.get("/api/clusters/prod")).toMatchObject({
      connection: "connected",
      stale: false,
      version: "v1.34.3",
      nodes: { total: 2, ready: 2 },
      cpu: { requested: "2", allocatable: "8", percent: 25 },
      attention: [],
    });
    const { status, json } = await lamp.request("GET", "/api/clusters/nowhere");
    expect([status, json.error_code]).toEqual([404, "not_found"]);
  });

  test("no replica available is an outage with an incident, and recovery resolves it", async () => {
    await after(() => cluster.apply(checkout({ available: 0 })));
    const report = await lamp.visit("/api/status");
    expect(report).toMatchObject({
      status: "major_outage",
      incidents: [{ title: "Major outage: Checkout", impact: "critical" }],
    });
    expect((await lamp.get("/api/components/checkout")).reason).toBe(
      "Deployment shop/checkout in prod: 0 of 4 available",
    );

    await after(() => cluster.apply(checkout()));
    expect(await lamp.visit("/api/status")).toMatchObject({ status: "operational", incidents: [] });
    expect((await lamp.visit("/api/incidents")).items).toMatchObject([
      { id: report.incidents[0].id, status: "resolved" },
    ]);
  });

  test("a refresh catches up by watch, and lists nothing again", async () => {
    await after(() => {
      cluster.requests.length = 0;
      cluster.apply(checkout({ available: 2 }));
    });
    expect(await lamp.statusOf("checkout")).toBe("degraded_performance");
    expect(cluster.requests.filter(({ query }) => query.limit === "500")).toEqual([]);
    expect(cluster.requests.filter(({ path }) => path.includes("secrets"))).toEqual([]);
  });

  test("a denied kind is unknown, and fails nothing else", async () => {
    await after(() => cluster.deny("deployments"));
    expect([await lamp.statusOf("checkout"), await lamp.statusOf("europe")]).toEqual(["unknown", "operational"]);
    expect((await lamp.get("/api/clusters/prod")).attention).toEqual(["Denied: Deployment"]);
  });

  test("a malformed object is skipped and counted, and as a target is unknown rather than deleted", async () => {
    await after(() => cluster.apply({ ...checkout(), status: { availableReplicas: "many" } }));
    expect(await lamp.statusOf("checkout")).toBe("unknown");
    expect((await lamp.get("/api/clusters/prod")).attention).toEqual(["1 malformed object skipped"]);
    await after(() => cluster.apply(checkout()));
    expect((await lamp.get("/api/clusters/prod")).attention).toEqual([]);
  });

  test("an annotated workload becomes a component, is down when deleted, and retires without its annotation", async () => {
    const search = annotated("search", { "fleetlamp/component": "Site search", "fleetlamp/group": "Shop" });
    await after(() => cluster.apply(search, annotated("spy", { "fleetlamp/component": "Ledger" })));
    const { components } = await lamp.visit("/api/status");
    expect(components.map(({ id }) => id)).toEqual(["checkout", "site-search", "europe"]);

    await after(() => cluster.remove(search));
    expect(await lamp.statusOf("site-search")).toBe("major_outage");
    await after(() => cluster.apply(annotated("search", {})));
    expect(await lamp.visit("/api/status")).toMatchObject({ status: "operational", incidents: [] });
    expect(await lamp.statusOf("site-search")).toBeUndefined();
  });

  test("an API server that is starting, and lists only some of its groups, makes nothing look deleted", async () => {
    await lamp.refresh("prod");
    const { groups } = await (
      await fetch(`${cluster.url}/apis`, { headers: { Authorization: "Bearer cluster-token" } })
    ).json();
    const refreshWithout = (lost) => {
      const listed = { groups: groups.filter(({ name }) => name !== lost) };
      cluster.intercept((request, response) => request.url === "/apis" && sendJson(response, 200, listed));
      return lamp.refresh("prod");
    };
    const starting = { connection: "unreachable", error: expect.stringContaining("still starting") };
    expect(await refreshWithout("apps")).toMatchObject(starting);
    expect(await lamp.statusOf("checkout")).toBe("operational");

    await cluster.stop();
    await lamp.refresh("prod");
    await cluster.start();
    expect(await refreshWithout("batch")).toMatchObject(starting);
    expect(await refreshWithout("batch")).toMatchObject({ connection: "connected" });
  });

  test("a cluster that goes away is unknown itself, while what was seen of it holds until it is stale", async () => {
    await lamp.refresh("prod");
    await cluster.stop();
    expect(await lamp.refresh("prod")).toMatchObject({ connection: "unreachable", stale: false });
    expect([await lamp.statusOf("checkout"), await lamp.statusOf("europe")]).toEqual(["operational", "unknown"]);
    expect(await lamp.visit("/healthz")).toEqual({ collecting: true });
  });
});
