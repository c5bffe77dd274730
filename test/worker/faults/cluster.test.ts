import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { listenOnLoopback, sendJson } from "../../../cli/demo/loopback.ts";
import {
  bridgeTo,
  CLUSTER_TOKEN,
  componentFor,
  direct,
  isAboutDeployments,
  isLaterPage,
  isWatch,
  page,
  refuse,
  relay,
  startClusterWithWeb,
  web,
  when,
} from "../../support/faults.ts";
import { eventually } from "../../support/fleetlamp.ts";
import { STALE_AFTER, startRigged } from "../../support/rig.ts";

/*
 * Each fault has a cluster of its own, whose workload goes down as the fault begins. All go through the same rounds
 * of one Fleetlamp, and what it says after each is noted for the tests below.
 */

const isDeploymentWatch = (request) => isWatch(request) && isAboutDeployments(request);
const always = (interceptor) => () => interceptor;
const cutAt = (length) => (cluster) =>
  relay(cluster, (response, body) => response.write(body.subarray(0, length(body)), () => response.destroy()));
const half = ({ length }) => length >> 1;
const hang = (_, response) => hanging.add(response);
const onlyWatch = (make) => (cluster) => when(isDeploymentWatch, make(cluster));
const onlyPageTwo = (make) => (cluster) => {
  cluster.compact();
  return when(isLaterPage, make(cluster));
};
function once(interceptor, applies = isAboutDeployments) {
  let done = false;
  return when(
    (request) => !done && applies(request),
    (...args) => {
      done = true;
      return interceptor(...args);
    },
  );
}
const busy = (seconds) => (request, response) => refuse(429)(request, response.setHeader("Retry-After", seconds));
function busyForASecond() {
  let since;
  return when(isAboutDeployments, (...args) => {
    since ??= Date.now();
    return Date.now() - since < 900 && busy(1)(...args);
  });
}

/** These keep the truth from Fleetlamp. `both` also goes through a kubeconfig context. */
const BLINDING = [
  { title: "401", inject: always(refuse(401)), says: /401\. The credentials are wrong/, both: true },
  { title: "403", inject: always(refuse(403)), says: /API server answered 403/ },
  { title: "500", inject: always(refuse(500)), says: /API server answered 500/ },
  { title: "503 for one kind", inject: always(when(isAboutDeployments, refuse(503))), says: /answered 503/ },
  { title: "429 for a long time", inject: always(busy(3600)), says: /answered 429/ },
  { title: "a hang", inject: always(hang), says: /No answer within/, both: true },
  {
    title: "a hang in the middle of a body",
    inject: always(when(isAboutDeployments, (_, response) => hang(_, response) && response.write('{"items":['))),
    says: /No answer within/,
    both: true,
  },
  { title: "a closed connection", inject: always((_, response) => response.destroy()), says: /./, both: true },
  { title: "a body cut short", inject: cutAt(half), says: /connection failed|cut short/, both: true },
  { title: "a login page with status 200", inject: always(page(200)), says: /login page/, both: true },
  { title: "a proxy's own 403", inject: always(when(isAboutDeployments, page(403))), says: /proxy or tunnel.*403/ },
  { title: "a proxy's own 404", inject: always(when(isAboutDeployments, page(404))), says: /proxy or tunnel.*404/ },
  { title: "a redirect", inject: () => page(302, { Location: elsewhere.url }), says: /Redirected/, both: true },
  { title: "500 on page two", inject: onlyPageTwo(always(refuse(500))), says: /answered 500/, paged: true },
  { title: "page two cut short", inject: onlyPageTwo(cutAt(half)), says: /failed|cut short/, paged: true },
  { title: "410 for every continue token", inject: onlyPageTwo(always(refuse(410))), says: /410/, paged: true },
];

/** These spoil only the watch. The first refresh fails, and the next lists instead. */
const WATCH_BREAKING = [
  { title: "a watch cut in the middle of an event", inject: onlyWatch(cutAt(half)), both: true },
  { title: "a watch cut before its first event", inject: onlyWatch(cutAt(() => 0)), both: true },
  { title: "a login page in place of a watch", inject: onlyWatch(always(page(200))) },
  { title: "a proxy that refuses watches", inject: onlyWatch(always(page(502))) },
];

/** Fleetlamp sees through these in the same refresh. */
const HARMLESS = [
  { title: "410 in a watch", inject: (cluster) => cluster.compact() },
  { title: "410 in place of a watch", inject: onlyWatch(always(refuse(410))) },
  { title: "410 for one continue token", inject: onlyPageTwo(() => once(refuse(410))), paged: true },
  { title: "429 with a short Retry-After", inject: busyForASecond, both: true },
  { title: "a watch that is denied where a list is not", inject: onlyWatch(always(refuse(403))) },
  { title: "an empty 200 in place of a watch", inject: onlyWatch(always((_, response) => response.end())) },
  {
    title: "a proxy that buffers streams",
    inject: (cluster) => relay(cluster, (to, body) => to.end(body)),
    both: true,
  },
  {
    title: "a watch event split across chunks, inside a character",
    inject: onlyWatch((cluster) =>
      relay(cluster, async (response, body) => {
        const inside = body.indexOf("ü") + 1;
        response.write(body.subarray(0, inside));
        await sleep(50);
        response.end(body.subarray(inside));
      }),
    ),
    both: true,
  },
];

let serial = 0;
const casesOf = (faults) =>
  faults.flatMap((fault) =>
    (fault.both ? ["url", "context"] : ["url"]).map((road) => ({ ...fault, road, name: `c${serial++}` })),
  );
const [blinding, watchBreaking, harmless] = [BLINDING, WATCH_BREAKING, HARMLESS].map(casesOf);
const cases = [...blinding, ...watchBreaking, ...harmless];

const hanging = new Set();
const clusters = new Map();
const noted = {};
const redirected = [];
let elsewhere;
let lamp;
let incident;

// They sort before "web", which is thus on page two.
const PAGE_ONE = Array.from({ length: 500 }, (_, index) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: `a${index}`, namespace: "default" },
  spec: {},
}));

async function note(moment) {
  // The public model follows the last report by up to a second.
  const statusesOf = (components) => components.map(({ status }) => status);
  const components = await eventually(async () => {
    const { components } = await lamp.visit("/api/status");
    expect(statusesOf(components)).toEqual(statusesOf((await lamp.get("/api/components?limit=100")).items));
    return components;
  });
  const { items } = await lamp.get("/api/clusters?limit=100");
  noted[moment] = { healthz: (await lamp.request("GET", "/healthz")).status, text: JSON.stringify(items) };
  for (const { name, error, coverage } of items) {
    const deployments = coverage.find(({ kind }) => kind === "Deployment");
    const { status } = components.find(({ id }) => id === name);
    noted[moment][name] = { status, error: error ?? deployments?.error, count: deployments?.count };
  }
}

beforeAll(async () => {
  elsewhere = await listenOnLoopback((request, response) => sendJson(response, 200, redirected.push(request.url)));
  for (const { name, paged } of cases) {
    clusters.set(name, await startClusterWithWeb());
    if (paged) clusters.get(name).apply(PAGE_ONE);
  }
  lamp = await startRigged({
    bridge: bridgeTo([...clusters]),
    config: {
      requestTimeout: "15s",
      clusters: cases.map(({ name, road }) =>
        road === "url" ? direct(name, clusters.get(name)) : { name, context: name },
      ),
      components: cases.map(({ name }) => componentFor(name, { incidents: "off" })),
    },
  });
  await lamp.started();
  await note("before");

  for (const { name, inject } of cases) {
    const cluster = clusters.get(name);
    cluster.apply({ ...web(0), metadata: { ...web().metadata, annotations: { note: "Störung für alle" } } });
    cluster.intercept(inject(cluster));
  }
  const round = lamp.round();
  incident = await lamp.post("/api/incidents", { title: "Meanwhile", body: "Kept.", impact: "none", components: [] });
  await round;
  await note("during");

  // One wait for a time limit is enough.
  for (const { name, says } of blinding)
    if (says.test("No answer within")) clusters.get(name).intercept((_, to) => to.destroy());
  await lamp.round(STALE_AFTER);
  await note("later");

  for (const cluster of clusters.values()) cluster.intercept();
  await lamp.round();
  await note("after");
}, 400_000);

afterAll(() => Promise.all([lamp?.close(), elsewhere.stop(), ...[...clusters.values()].map(({ close }) => close())]));

const statuses = (name) => ["before", "during", "later", "after"].map((moment) => noted[moment][name].status);

describe("what was last seen holds until it is stale, and the truth returns by itself, after", () => {
  test.each(blinding)("$title, by $road", ({ name, says, paged }) => {
    expect(noted.during[name].error).toMatch(says);
    expect(statuses(name)).toEqual(["operational", "operational", "unknown", "major_outage"]);
    // A part of a list never replaces the whole.
    for (const moment of Object.values(noted)) expect(moment[name].count).toBe(paged ? 501 : 1);
    expect(noted.after[name].error).toBeUndefined();
  });
});

describe("the failure is reported, and the next refresh lists instead, after", () => {
  test.each(watchBreaking)("$title, by $road", ({ name }) => {
    expect(noted.during[name].error).toBeDefined();
    expect(statuses(name)).toEqual(["operational", "operational", "major_outage", "major_outage"]);
  });
});

describe("the outage is seen at once, in spite of", () => {
  test.each(harmless)("$title, by $road", ({ name }) => {
    expect(noted.during[name].error).toBeUndefined();
    expect(statuses(name)).toEqual(["operational", "major_outage", "major_outage", "major_outage"]);
  });
});

test("no request follows a redirect, and no credential or proxy's page reaches an answer", () => {
  expect(redirected).toEqual([]);
  for (const { text } of Object.values(noted)) expect(text).not.toMatch(new RegExp(`${CLUSTER_TOKEN}|Sign in`));
});

test("clusters that fail do not fail /healthz, nor a write that is made meanwhile", async () => {
  expect(Object.values(noted).map(({ healthz }) => healthz)).toEqual([200, 200, 200, 200]);
  expect((await lamp.visit(`/api/incidents/${incident.id}`)).title).toBe("Meanwhile");
});
