import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { application, canary, fluxEvent, makeKustomization } from "../../cli/demo/gitops-objects.ts";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeDeployment } from "../../cli/demo/objects.ts";
import { sortBy } from "../../shared/lib/collections.ts";
import { HOUR, iso, MINUTE } from "../../shared/lib/time.ts";
import { redelivered, webhookBodies } from "../support/deployment-history.ts";
import { allDeployments, clusters, deliver, deploymentsOf, sent } from "../support/deployments.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";
import { startWithJournalSql } from "../support/journal-sql.ts";

const hook = (type, rest = {}) => ({ name: type, type, secret: `secret-of-${type}`, ...rest });

describe("a hub and its destination, by webhook and by polling", () => {
  const webhooks = [hook("argocd"), hook("rollouts"), hook("flux", { cluster: "prod" }), hook("generic")];
  const [argo, rollouts, flux, ci] = webhooks;
  const now = Date.now();
  const sync = (revision, ago, rest = {}) => ({
    revisions: [revision],
    startedAt: now - ago,
    finishedAt: now - ago + MINUTE,
    ...rest,
  });
  const remote = (name, syncs, rest = {}) => application(name, { syncs, destination: { name: "eks-1" }, ...rest });
  let hub;
  let prod;
  let bystander;
  let lamp;

  beforeEach(async () => {
    [hub, prod, bystander] = await Promise.all([startFakeCluster(), startFakeCluster(), startFakeCluster()]);
    hub.apply(remote("shop", [sync("a", 5 * HOUR), sync("b", 4 * HOUR)]));
    prod.apply(
      makeDeployment("checkout", { namespace: "shop", labels: { "kustomize.toolkit.fluxcd.io/name": "apps" } }),
      makeKustomization("apps", { revision: "one", reconciledAt: now - 3 * HOUR }),
      canary("idle", { revision: 1, state: "healthy", startedAt: now - 9 * HOUR }),
    );
    lamp = await startWithJournalSql({
      config: {
        refresh: "1h",
        clusters: [
          { name: "hub", url: hub.url },
          { name: "prod", url: prod.url, aliases: ["eks-1"] },
          { name: "bystander", url: bystander.url },
        ],
        components: [
          { name: "Checkout", targets: [{ cluster: "prod", kind: "Deployment", namespace: "shop", name: "checkout" }] },
        ],
        webhooks,
      },
    });
    await refresh();
  });
  afterEach(() => Promise.all([lamp?.close(), hub.close(), prod.close(), bystander.close()]));

  const refresh = () => Promise.all(["hub", "prod", "bystander"].map(lamp.refresh));
  const send = async (webhook, body) => expect((await deliver(lamp.url, webhook, body)).status).toBe(200);
  const outline = async (query) =>
    (await lamp.get(`/api/deployments?${query}`)).items.map(({ cluster, revisions, phase }) =>
      [cluster, revisions, phase].join(" "),
    );

  test("polling fills in what the webhooks lost, without doubles, newest first", async () => {
    await send(argo, remote("shop", [sync("b", 4 * HOUR)]));
    await send(argo, remote("shop", [sync("a", 3 * HOUR, { finishedAt: undefined })]));
    expect((await outline("application=shop"))[0]).toBe("prod a running");

    hub.apply(remote("shop", [sync("a", 5 * HOUR), sync("b", 4 * HOUR), sync("a", 3 * HOUR)]));
    await refresh();
    expect(await outline("application=shop")).toEqual(["prod a succeeded", "prod b succeeded", "prod a succeeded"]);
    expect(await outline("cluster=hub")).toEqual([]);
  });

  test("a refresh in which no deployment changed writes nothing to the record", async () => {
    const triggers = ["deployment_events", "deployment_backlog", "deployment_homes", "deployments"].flatMap((table) =>
      ["INSERT", "UPDATE", "DELETE"].map(
        (verb) => `CREATE TRIGGER ${table}_${verb} AFTER ${verb} ON ${table} BEGIN INSERT INTO written VALUES (1); END`,
      ),
    );
    await outline("");
    await lamp.sql(["CREATE TABLE written (one INTEGER)", ...triggers].join(";"));
    prod.apply(makeKustomization("apps", { revision: "one", reconciledAt: now - 2 * HOUR }));
    await refresh();
    await outline("");
    expect(await lamp.sql("SELECT * FROM written")).toEqual([]);
  });

  test("an aborted canary decides its sync, and counts once", async () => {
    const rollout = (state, changedAt) =>
      canary("promo", { revision: 2, state, startedAt: now - 2 * HOUR + 2000, changedAt, application: "promo-eu" });
    await send(rollouts, rollout("progressing"));
    await send(argo, remote("promo-eu", [sync("c", 2 * HOUR)]));
    expect(await outline("application=promo-eu")).toEqual(["prod c running"]);

    prod.apply(rollout("aborted", now - HOUR - 30 * MINUTE));
    await refresh();
    const { items } = await lamp.get("/api/deployments?phase=aborted");
    expect(items).toMatchObject([
      { application: "promo", cluster: "prod", parentId: items[1].id },
      { source: "argocd" },
    ]);
    expect(await lamp.get(`/api/deployments/${items[1].id}`)).toEqual(items[1]);

    const metrics = await lamp.get("/api/deployments/metrics?cluster=prod&days=1");
    expect(metrics.overall.failureRate).toMatchObject({ failures: 1, sampleSize: 5 });
    expect(metrics.byApplication.map((row) => row.application)).toEqual(["apps", "idle", "promo-eu", "shop"]);
  });

  test("a burst of webhooks prompts a refresh of their cluster, and not one each", async () => {
    const refreshes = (cluster) => cluster.requests.filter(({ path }) => path === "/api/v1/nodes").length;
    // A refresh that an earlier webhook prompted may be under way, and would see the change without being counted.
    await refresh();
    const [bystanderBefore, prodBefore] = [bystander, prod].map(refreshes);
    const applied = makeKustomization("apps", { revision: "two", reconciledAt: now - 10 * MINUTE });
    prod.apply(applied);
    const event = fluxEvent(applied, { reason: "Progressing", revision: "two", at: now - 11 * MINUTE });
    await Promise.all(Array.from({ length: 30 }, () => send(flux, event)));

    await eventually(async () => expect((await outline("application=apps"))[0]).toBe("prod two succeeded"));
    expect(refreshes(prod) - prodBefore).toBeOneOf([1, 2, 3]);
    expect(refreshes(bystander)).toBe(bystanderBefore);
  });

  test("a hub's webhook prompts a refresh of the hub too, where its Application is", async () => {
    const synced = remote("shop", [sync("a", 5 * HOUR), sync("b", 4 * HOUR)], { health: "Suspended" });
    hub.apply(synced);
    await send(argo, synced);

    const shown = () => lamp.get("/api/clusters/hub/resources?group=argoproj.io&kind=Application&name=shop");
    await eventually(async () => expect((await shown()).items[0].health).toBe("Suspended"));
  });

  test("an incident lists the deployments on its targets, and no others", async () => {
    const resources = [{ group: "apps", kind: "Deployment", namespace: "shop", name: "checkout" }];
    prod.apply(makeKustomization("apps", { revision: "two", reconciledAt: now - 10 * MINUTE }));
    await refresh();
    await send(argo, remote("tills", [sync("d", 20 * MINUTE)], { resources }));
    await send(argo, remote("blog", [sync("e", 15 * MINUTE)]));
    await send(ci, { id: 1, application: "checkout", cluster: "hub", phase: "failed", at: iso(now - MINUTE) });

    const incident = { title: "Errors", body: "Looking.", impact: "minor", components: ["checkout"] };
    const { id } = await lamp.post("/api/incidents", incident);
    const { precursors } = await lamp.get(`/api/ops/incidents/${id}`);
    const summaries = precursors.filter(({ type }) => type === "deployment").map(({ summary }) => summary);
    expect(summaries).toEqual(["apps two succeeded", "tills d succeeded"]);
  });

  test("events that arrived longer ago than the retention go, and their deployments with them", async () => {
    await lamp.sql("UPDATE deployment_events SET received_at = 1 WHERE subject LIKE '%\"shop\"]'");
    await send(argo, remote("shop", [sync("f", 8 * HOUR)]));
    expect(await outline("application=shop")).toEqual(["prod f succeeded"]);
  });

  test("a query that makes no sense gets 400", async () => {
    for (const query of ["cursor=aw", "limit=0", "since=yesterday", "phase=done"])
      expect((await lamp.request("GET", `/api/deployments?${query}`)).status, query).toBe(400);
  });
});

test("folding as events arrive, and after an import, gives what folding them all at once does", async () => {
  const seed = 20_260_601;
  const bodies = fc.sample(webhookBodies(40), { seed, numRuns: 6 }).flat();
  const [arrivals] = fc.sample(redelivered(bodies), { seed, numRuns: 1 });
  const config = {
    clusters: clusters.map(({ name, aliases }) => ({ name, aliases })),
    webhooks: ["argocd", "rollouts", "flux", "generic"].map((type) => hook(type)),
  };
  const [lamp, restored] = await Promise.all([startFleetlamp({ config }), startFleetlamp({ config })]);
  onTestFinished(() => Promise.all([lamp.close(), restored.close()]));

  for (const [index, { type, body }] of arrivals.entries()) {
    expect((await deliver(lamp.url, hook(type), body)).status).toBe(200);
    if (index % 3 === 0) await lamp.get("/api/deployments?limit=1");
  }
  await restored.post("/api/import", (await lamp.request("GET", "/api/export")).text);

  const expected = deploymentsOf(bodies.map(({ type, body }) => sent(type, body)));
  expect(expected.filter(({ parentId }) => parentId).length).toBeGreaterThan(0);
  const newestFirst = sortBy(expected, ({ startedAt, id }) => startedAt + id).reverse();
  // No cluster is read here, so nothing is verified. Only the reason for that depends on the order of arrival.
  const unverified = newestFirst.map((each) => ({
    ...each,
    landing: { state: "unknown", reason: expect.any(String) },
  }));
  expect(await allDeployments(lamp.get, 7)).toEqual(unverified);
  expect(await allDeployments(restored.get)).toEqual(unverified);
});

test("an alias that is added later places the deployments that had no cluster", async () => {
  const hub = await startFakeCluster();
  const dataDir = await mkdtemp(join(tmpdir(), "fleetlamp-"));
  onTestFinished(() => Promise.all([hub.close(), rm(dataDir, { recursive: true })]));
  hub.apply(
    application("shop", { syncs: [{ revisions: ["a"], startedAt: Date.now() }], destination: { name: "far" } }),
  );

  async function listWith(aliases) {
    const config = {
      clusters: [
        { name: "hub", url: hub.url },
        { name: "prod", aliases },
      ],
    };
    const lamp = await startFleetlamp({ config, dataDir });
    try {
      await lamp.refresh("hub");
      return (await allDeployments(lamp.get)).map(({ cluster, destination }) => ({ cluster, destination }));
    } finally {
      await lamp.close();
    }
  }
  expect(await listWith([])).toEqual([{ destination: "far" }]);
  expect(await listWith(["far"])).toEqual([{ cluster: "prod" }]);
});
