import { once } from "node:events";
import { pipeline } from "node:stream";
import { createGzip, gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { connectionTo } from "../../cli/demo/agents.ts";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeDeployment, makePod } from "../../cli/demo/objects.ts";
import { startFront } from "../../cli/serve/front.ts";
import { startAgent } from "../support/agent.ts";
import { ADMIN_TOKEN, eventually, startFleetlamp } from "../support/fleetlamp.ts";

// Each test has a cluster of its own.
const NAMES = [
  "eu/1 é",
  "large",
  "endless",
  "cut",
  "replicas",
  "silent",
  "twins",
  "custom",
  "locked",
  "other",
  "front",
  "rude",
];
const secretOf = (name) => `secret-${NAMES.indexOf(name)}-for-tests`;
const WIDGETS = { group: "example.com", version: "v1", kind: "Widget", plural: "widgets", namespaced: true };

let lamp;
beforeAll(async () => {
  const clusters = NAMES.map((name) => ({ name, agent: secretOf(name) }));
  lamp = await startFleetlamp({
    config: { refresh: "1h", clusters, resources: [{ group: "example.com", kind: "Widget" }] },
  });
});
afterAll(() => lamp?.close());

async function fakeCluster() {
  const api = await startFakeCluster({ token: "cluster-token" });
  onTestFinished(api.close);
  api.apply(makeDeployment("web"), makePod("web-1"));
  return api;
}

async function connect(name, api, { url = lamp.url, ...options } = {}) {
  const agent = startAgent(url, api, { name, secret: secretOf(name), ...options });
  await eventually(() => expect(agent.lines).not.toEqual([]));
  return agent;
}

/** Connects as an agent, and answers nothing by itself. */
async function bareSocket(name, protocols = ["fleetlamp.agent.v1"]) {
  const socket = new WebSocket(`${lamp.url}/agent?cluster=${name}`, protocols, {
    headers: { Authorization: `Bearer ${secretOf(name)}` },
  });
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  return socket;
}

const coverageOf = (cluster, wanted) => cluster.coverage.find(({ kind }) => kind === wanted);

test("a cluster is read once its agent connects, follows changes, and is unreachable once it has gone", async () => {
  const api = await fakeCluster();
  const agent = await connect("eu/1 é", api);
  const path = `/api/clusters/${encodeURIComponent("eu/1 é")}`;
  await eventually(async () => expect((await lamp.get(path)).connection).toBe("connected"));

  api.apply(makePod("web-2"));
  api.requests.length = 0;
  const cluster = await lamp.refresh("eu/1 é");
  expect(cluster).toMatchObject({ source: "direct", agents: [{ version: expect.stringMatching(/^\d+\./) }] });
  expect(coverageOf(cluster, "Pod")).toMatchObject({ state: "available", count: 2 });
  expect(api.requests.filter(({ path, query }) => path === "/api/v1/pods" && query.limit === "500")).toEqual([]);

  await agent.stop();
  const lost = { connection: "unreachable", agents: [], error: expect.stringContaining("No agent is connected") };
  await eventually(async () => expect(await lamp.get(path)).toMatchObject(lost));
});

test("lists of many windows pass whole, compressed or not", async () => {
  const api = await fakeCluster();
  // Random text, so that it stays larger than the window when it is compressed.
  const noise = () => Buffer.from(crypto.getRandomValues(new Uint8Array(9000))).toString("base64");
  const bulky = (object) => ({ ...object, metadata: { ...object.metadata, annotations: { noise: noise() } } });
  const many = (make) => Array.from({ length: 300 }, (_, n) => bulky(make(`many-${n}`)));
  api.apply(many(makePod), many(makeDeployment));
  api.intercept((request, response) => {
    if (!request.url.startsWith("/api/v1/pods?limit=200")) return false;
    const list = { metadata: { resourceVersion: "1000" }, items: api.list("", "Pod") };
    return response
      .writeHead(200, { "Content-Type": "application/json", "Content-Encoding": "gzip" })
      .end(gzipSync(JSON.stringify(list)));
  });
  await connect("large", api);
  const cluster = await lamp.refresh("large");
  expect([coverageOf(cluster, "Pod").count, coverageOf(cluster, "Deployment").count]).toEqual([301, 301]);
});

test("an answer that the Collector gives up on is ended at the API server too", async () => {
  const api = await fakeCluster();
  const open = new Set();
  function* endless() {
    for (;;) yield crypto.randomUUID().repeat(2000);
  }
  api.intercept((request, response) => {
    const packing = { "/api/v1/pods": [createGzip()], "/api/v1/services": [] }[request.url.split("?")[0]];
    if (!packing) return false;
    open.add(response.on("close", () => open.delete(response)));
    response.writeHead(200, packing.length > 0 ? { "Content-Encoding": "gzip" } : {});
    return pipeline(endless(), ...packing, response, () => {});
  });
  await connect("endless", api);
  const cluster = await lamp.refresh("endless");
  for (const kind of ["Pod", "Service"]) expect(coverageOf(cluster, kind).error).toMatch(/larger than 24 MiB/);
  await eventually(() => expect(open.size).toBe(0));
});

test("a watch that is cut short is not taken for one that has caught up", async () => {
  const api = await fakeCluster();
  await connect("cut", api);
  await lamp.refresh("cut");
  const mend = api.intercept((request, response) => {
    if (!request.url.startsWith("/api/v1/pods?")) return false;
    if (new URL(request.url, api.url).searchParams.get("limit") === "1") return false;
    response.writeHead(200, { "Content-Type": "application/json" }).flushHeaders();
    return setTimeout(() => response.destroy(), 800);
  });
  api.apply(makePod("web-2"));
  expect(coverageOf(await lamp.refresh("cut"), "Pod")).toMatchObject({ state: "error", count: 1 });
  mend();
  expect(coverageOf(await lamp.refresh("cut"), "Pod")).toMatchObject({ state: "available", count: 2 });
});

test("a second replica takes over the requests that the first leaves unanswered", async () => {
  const api = await fakeCluster();
  const agents = [];
  let stopped;
  for (const index of [0, 1]) {
    const get = (path, ...rest) => {
      if (agents.length === 2 && path.startsWith("/api/v1/pods")) stopped ??= agents[index].stop();
      return connectionTo(api).get(path, ...rest);
    };
    agents.push(await connect("replicas", api, { cluster: { get } }));
  }
  api.apply(makePod("web-2"));
  const cluster = await lamp.refresh("replicas");
  expect(stopped).toBeDefined();
  expect(cluster).toMatchObject({ connection: "connected", agents: [{}] });
  expect(coverageOf(cluster, "Pod")).toMatchObject({ state: "available", count: 2 });
});

test("a replica that has died without closing its socket is passed over", async () => {
  await bareSocket("silent");
  await connect("silent", await fakeCluster());
  await bareSocket("silent");
  await eventually(async () =>
    expect(await lamp.refresh("silent")).toMatchObject({ connection: "connected", agents: [{}, {}, {}] }),
  );
});

test("another cluster cannot join under a name that is in use", async () => {
  await connect("twins", await fakeCluster());
  const other = await fakeCluster();
  other.intercept((_, response) => response.end(JSON.stringify({ metadata: { uid: "another" } })));
  expect((await connect("twins", other)).lines[0].error).toMatch(/409.*different cluster/);
});

test("a kind that the agent does not pass is denied, and the others are read", async () => {
  const api = await fakeCluster();
  api.serve(WIDGETS);
  const agent = await connect("custom", api);
  const cluster = await lamp.refresh("custom");
  expect(coverageOf(cluster, "Widget")).toMatchObject({
    state: "denied",
    error: expect.stringContaining("manifest agent"),
  });
  expect(coverageOf(cluster, "Pod").state).toBe("available");

  await connect("custom", api, { groups: ["example.com"] });
  expect(coverageOf(await lamp.refresh("custom"), "Widget").state).toBe("available");
  await agent.stop();
});

test("only a cluster's own secret opens its socket, and opens nothing else", async () => {
  const api = await fakeCluster();
  const refusals = [];
  for (const [name, secret] of [
    ["locked", secretOf("other")],
    ["locked", ADMIN_TOKEN],
    ["no-such-cluster", secretOf("locked")],
  ]) {
    refusals.push((await connect(name, api, { secret })).lines[0].error);
  }
  expect(new Set(refusals).size).toBe(1);
  expect(refusals[0]).toMatch(/401.*FLEETLAMP_AGENT_SECRET/);
  expect((await lamp.request("GET", "/agent?cluster=no-such-cluster", { token: null })).status).toBe(401);
  expect((await lamp.request("GET", "/api/clusters", { token: secretOf("locked") })).status).toBe(401);
  expect((await lamp.request("GET", "/agent?cluster=locked", { token: secretOf("locked") })).json.error).toMatch(
    /proxy/,
  );
});

test("an address that sends many different wrong secrets must wait, and other addresses and its tokens need not", async () => {
  const statusOf = async (address, token, path = "/agent?cluster=locked") =>
    (await lamp.request("GET", path, { token, headers: { "CF-Connecting-IP": address } })).status;
  const [repeated, guessed] = [new Set(), new Set()];
  for (let attempt = 0; attempt < 60; attempt++) repeated.add(await statusOf("192.0.2.1", "an-old-secret"));
  // Over twice the limit, because the count starts afresh each minute.
  for (let attempt = 0; attempt < 110; attempt++) guessed.add(await statusOf("192.0.2.2", `wrong-${attempt}`));
  expect([[...repeated], [...guessed]]).toEqual([[401], [401, 429]]);

  // The right secret gets as far as the complaint that this is no handshake.
  expect(await statusOf("192.0.2.1", secretOf("locked"))).toBe(400);
  expect(await statusOf("192.0.2.2", ADMIN_TOKEN, "/api/clusters")).toBe(200);
});

test("a later agent is accepted if it still speaks this protocol, and its pings are answered", async () => {
  const socket = await bareSocket("other", ["fleetlamp.agent.v2", "fleetlamp.agent.v1"]);
  expect(socket.protocol).toBe("fleetlamp.agent.v1");
  const heard = [];
  socket.on("message", (data) => heard.push(String(data))).send("ping");
  await eventually(() => expect(heard).toContain("pong"));
  await expect(bareSocket("other", ["fleetlamp.agent.v2"])).rejects.toThrow("400");
});

test("an agent that sends nonsense is disconnected", async () => {
  const socket = await bareSocket("rude");
  socket.send(Buffer.from("nonsense"));
  expect((await once(socket, "close"))[0]).toBe(1000);
});

test("the socket passes through the front of serve, and is opened again after a restart", async () => {
  const api = await fakeCluster();
  let front = await startFront({ url: new URL(lamp.url) }, "127.0.0.1", 0);
  onTestFinished(() => front.close());
  const url = `http://127.0.0.1:${front.port}`;
  expect((await connect("front", api, { url, secret: "wrong" })).lines[0].error).toMatch(/401.*No cluster has/);
  const agent = await connect("front", api, { url });
  expect((await lamp.refresh("front")).connection).toBe("connected");

  await front.close();
  front = await startFront({ url: new URL(lamp.url) }, "127.0.0.1", front.port);
  await eventually(() => expect(agent.lines.filter(({ event }) => event === "connected")).toHaveLength(2));
  expect((await lamp.refresh("front")).connection).toBe("connected");
});
