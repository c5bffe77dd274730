import { afterAll, beforeAll, expect, test } from "vitest";
import { sendJson } from "../../../cli/demo/loopback.ts";
import { componentFor, direct, isAboutDeployments, startClusterWithWeb, when } from "../../support/faults.ts";
import { eventually } from "../../support/fleetlamp.ts";
import { REFRESH, startRigged } from "../../support/rig.ts";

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
  endless: when(isPodList, endlessBody),
  heavy: when((request) => isAboutDeployments(request) && limitOf(request) > 100, endlessBody),
};
const NAMES = Object.keys(INTERCEPTORS);
const clusters = {};
let lamp;

beforeAll(async () => {
  for (const name of NAMES) {
    clusters[name] = await startClusterWithWeb();
    clusters[name].intercept(INTERCEPTORS[name]);
  }
  const config = {
    clusters: NAMES.map((name) => direct(name, clusters[name])),
    components: NAMES.map((name) => componentFor(name)),
  };
  lamp = await startRigged({ config });
  await lamp.started();
});
afterAll(() => Promise.all([lamp?.close(), ...Object.values(clusters).map(({ close }) => close())]));

const podsIn = async (name) => (await lamp.get(`/api/clusters/${name}`)).coverage.find(({ kind }) => kind === "Pod");
const podLists = (name) => clusters[name].requests.filter(isPodList).length;

/** The Journal knows at once. The public model is published at most once a second. */
async function expectOperational(id) {
  expect((await lamp.get(`/api/components/${id}`)).status).toBe("operational");
  await eventually(async () => expect(await lamp.statusOf(id)).toBe("operational"));
}

test.each([
  ["counted", "more than 200,000", 1],
  ["uncounted", "more than 200,000", 41],
  ["endless", "larger than 24 MiB", 3],
])("too many pods (%s) are refused as %s, after %i requests, and status goes on", async (name, message, requests) => {
  expect(await podsIn(name)).toMatchObject({ state: "error", error: expect.stringContaining(message) });
  expect(podLists(name)).toBe(requests);
  expect(await lamp.get(`/api/clusters/${name}`)).not.toHaveProperty("pendingPods");
  await expectOperational(name);
});

test("a kind whose objects are large is read in smaller pages", async () => {
  await expectOperational("heavy");
});

test("a kind that was refused is left alone for a while, and then tried again", async () => {
  for (const cluster of Object.values(clusters)) cluster.intercept();
  await lamp.round();
  expect([podLists("counted"), (await podsIn("counted")).state]).toEqual([1, "error"]);
  await lamp.round(REFRESH);
  expect(await podsIn("counted")).toMatchObject({ state: "available", count: 0 });
});
