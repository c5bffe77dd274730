import { expect, onTestFinished, test } from "vitest";
import { sendJson } from "../../cli/demo/loopback.ts";
import { componentFor, direct, isAboutDeployments, startClusterWithWeb, when } from "../support/faults.ts";
import { eventually } from "../support/fleetlamp.ts";
import { REFRESH, startRigged } from "../support/rig.ts";

const isPodList = ({ url }) => url.startsWith("/api/v1/pods?") && !url.includes("limit=1&") && !url.endsWith("limit=1");
const limitOf = ({ url }) => Number(new URL(url, "http://cluster").searchParams.get("limit"));
const items = Array.from({ length: 5000 }, (_, index) => ({
  metadata: { name: `p${index}`, namespace: "a" },
  spec: {},
}));
const MEBIBYTE = Buffer.alloc(1024 * 1024, " ");

let pages = 0;
const endlessPages = (metadata) => (_, response) =>
  sendJson(response, 200, { metadata: { resourceVersion: "1", continue: `${++pages}`, ...metadata }, items });

function endlessBody(_, response) {
  const more = () => response.destroyed || response.write(MEBIBYTE, more);
  return more();
}

const INTERCEPTORS = {
  counted: when(isPodList, endlessPages({ remainingItemCount: 1_000_000 })),
  // With a field selector, a real API server does not say how many more there are.
  uncounted: when(isPodList, endlessPages()),
  nodes: when(({ url }) => url.startsWith("/api/v1/nodes?"), endlessPages({ remainingItemCount: 6000 })),
  endless: when(isPodList, endlessBody),
  heavy: when((request) => isAboutDeployments(request) && limitOf(request) > 100, endlessBody),
};

/** A Fleetlamp that has read, once, a cluster that misbehaves in the named way. */
async function start(name) {
  const cluster = await startClusterWithWeb();
  cluster.intercept(INTERCEPTORS[name]);
  const lamp = await startRigged({ config: { clusters: [direct(name, cluster)], components: [componentFor(name)] } });
  onTestFinished(() => Promise.all([lamp.close(), cluster.close()]));
  await lamp.started();
  const pods = async () => (await lamp.get(`/api/clusters/${name}`)).coverage.find(({ kind }) => kind === "Pod");
  return { cluster, lamp, pods, podLists: () => cluster.requests.filter(isPodList).length };
}

/** The Journal knows at once. The public model is published at most once a second. */
async function expectOperational(lamp, id) {
  expect((await lamp.get(`/api/components/${id}`)).status).toBe("operational");
  await eventually(async () => expect(await lamp.statusOf(id)).toBe("operational"));
}

test.each([
  ["counted", "more than 200,000", 1],
  ["uncounted", "more than 200,000", 41],
  ["endless", "larger than 24 MiB", 3],
])("too many pods (%s) are refused as %s, after %i requests, and status goes on", async (name, message, requests) => {
  const { lamp, pods, podLists } = await start(name);
  expect(await pods()).toMatchObject({ state: "error", error: expect.stringContaining(message) });
  expect(podLists()).toBe(requests);
  expect(await lamp.get(`/api/clusters/${name}`)).not.toHaveProperty("pendingPods");
  await expectOperational(lamp, name);
});

test("more nodes than fit in memory are refused at the first page, and status goes on", async () => {
  const { lamp } = await start("nodes");
  const { coverage } = await lamp.get("/api/clusters/nodes");
  expect(coverage.find(({ kind }) => kind === "Node").error).toContain("more than 10,000");
  await expectOperational(lamp, "nodes");
});

test("a kind whose objects are large is read in smaller pages", async () => {
  await expectOperational((await start("heavy")).lamp, "heavy");
});

test("a kind that was refused is left alone for a while, and then tried again", async () => {
  const { cluster, lamp, pods, podLists } = await start("counted");
  cluster.intercept();
  await lamp.round();
  expect([podLists(), (await pods()).state]).toEqual([1, "error"]);
  await lamp.round(REFRESH);
  expect(await pods()).toMatchObject({ state: "available", count: 0 });
});
