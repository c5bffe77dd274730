import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { SENSITIVE } from "../../cli/demo/paralus/record.ts";
import { startFakeParalus } from "../../cli/demo/paralus/server.ts";
import { READ_TOKEN, startFleetlamp } from "../support/fleetlamp.ts";

const CLUSTERS = "/api/paralus/projects/default/clusters";
const FRANKFURT = { name: "frankfurt", city: "Frankfurt", country: "Germany", latitude: "50.11" };
const YAML = { "Content-Type": "application/yaml" };
const manifest = (metadata, spec = {}) => ({ metadata, spec: { clusterType: "Imported", ...spec } });

let paralus;
let fleetlamp;

function serve({ mode, readOnly, ...settings }) {
  const clusters = [
    { name: "eu", metro: FRANKFURT, labels: { env: "prod" }, nodes: ["n1"], params: { kubernetesProvider: "EKS" } },
    { name: "us", phase: "unreachable" },
    { name: "ap", phase: "created" },
    { name: "payroll", project: "finance" },
  ];
  beforeAll(async () => {
    paralus = await startFakeParalus({ mode, readOnly, clusters, projects: ["default", "empty"] });
    const projects = ["default", "empty", "typo"];
    const config = { refresh: "1h", paralus: { ...paralus.config, projects, allowWrites: true, ...settings } };
    fleetlamp = await startFleetlamp({ config });
  });
  afterEach(() => {
    paralus.intercept();
    for (const name of paralus.clusters.keys())
      if (!clusters.some((each) => each.name === name)) paralus.clusters.delete(name);
  });
  afterAll(() => Promise.all([fleetlamp.close(), paralus.close()]));
}

const send = (method, path, body?, options?) => fleetlamp.request(method, CLUSTERS + path, { body, ...options });
const outcome = async (...call) => {
  const { status, json } = await send(...call);
  return [status, json.error_code, json.error].join(" ");
};
const writes = () => paralus.requests.filter(({ method }) => method !== "GET").length;
const answerWith = (method, status, body) =>
  paralus.intercept(
    (request, response) => request.method === method && response.writeHead(status).end(JSON.stringify(body)),
  );

describe.each(["real", "swagger"])("against a %s server", (mode) => {
  serve({ mode });

  test("clusters are listed by name, in pages", async () => {
    const first = await fleetlamp.get(`${CLUSTERS}?limit=2`);
    const rest = await fleetlamp.get(`${CLUSTERS}?cursor=${first.page.nextCursor}`);
    expect(first.items).toMatchObject([
      { name: "ap", connection: "pending" },
      { name: "eu", connection: "connected" },
    ]);
    expect(rest).toMatchObject({ items: [{ name: "us", connection: "unreachable" }], page: { hasMore: false } });
    expect((await fleetlamp.get("/api/paralus/projects/empty/clusters")).items).toEqual([]);
  });

  test("a cluster has one shape, whichever way it came", async () => {
    const cluster = await fleetlamp.get(`${CLUSTERS}/eu`);
    const createdAt = new Date(paralus.clusters.get("eu").createdAt).toISOString();
    expect(cluster).toMatchObject({
      project: "default",
      location: "Frankfurt, Germany",
      clusterType: "imported",
      distribution: "EKS",
      blueprint: "default",
      createdAt,
    });
    expect(cluster.labels).toEqual({ env: "prod" });
    expect(cluster.conditions).toContainEqual(
      expect.objectContaining({ type: "ClusterReady", status: "Success", at: createdAt }),
    );
    expect(cluster.metro.latitude).toBe(mode === "swagger" ? 50.11 : undefined);
    expect(cluster.nodes?.map(({ name, state, allocatable }) => [name, state, allocatable.cpuCount])).toEqual(
      mode === "swagger" ? [["n1", "Ready", 4]] : undefined,
    );
  });

  test("only the download holds anything secret, and it is never cached", async () => {
    paralus.put({ name: "secretive" });
    const answers = [
      await send("GET", ""),
      await send("GET", "/eu"),
      await send("PUT", "/secretive", { spec: {} }),
      await send("DELETE", "/secretive"),
    ];
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 202]);
    for (const secret of [SENSITIVE, paralus.clusters.get("eu").id])
      expect(answers.map(({ text }) => text).join()).not.toContain(secret);

    const { text, headers } = await send("GET", "/eu/download");
    expect(text).toMatch(/^apiVersion: v1\n.*relay-token/s);
    expect(headers.get("Content-Type")).toContain("application/yaml");
    expect(headers.get("Cache-Control")).toBe("no-store");
  });

  test("a download waits for the agent's tokens", async () => {
    expect(await outcome("GET", "/ap/download")).toMatch(/^409 conflict .*Try again/);
  });

  test("a cluster is created from JSON or YAML, once", async () => {
    const created = await send("POST", "", manifest({ name: "New-1" }, { metro: { name: "frankfurt" } }));
    expect(created).toMatchObject({
      status: 201,
      json: { name: "new-1", connection: "pending", location: "Frankfurt, Germany" },
    });
    expect(await outcome("POST", "", manifest({ name: "NEW-1" }))).toMatch(/^409 conflict/);

    const body =
      "\ufeff---\r\nmetadata:\r\n  name: new-2\r\n  labels: { version: 1.30, spot: true }\r\nspec: {}\r\n---\r\n";
    expect((await send("POST", "", body, { headers: YAML })).json.labels).toEqual({ version: "1.30", spot: "true" });
  });

  test("a manifest that Paralus refuses is a 400 with its reason", async () => {
    expect(await outcome("POST", "", manifest({ name: "lost" }, { metro: { name: "atlantis" } }))).toMatch(
      /^400 .*not a known metro/,
    );
  });

  test("an update keeps what the agent needs, and answers with what was stored", async () => {
    paralus.put({ name: "edited", description: "old", metro: FRANKFURT, labels: { gone: "soon" } });
    const { proxyConfig } = paralus.clusters.get("edited");
    const before = await fleetlamp.get(`${CLUSTERS}/edited/download`);
    const metadata = { description: "new", labels: { team: "shop" }, annotations: { owner: "shop" } };
    const { json } = await send("PUT", "/edited", { metadata });

    expect(json).toMatchObject({ description: mode === "real" ? "old" : "new", location: "Frankfurt, Germany" });
    expect(json.labels).toEqual({ team: "shop" });
    expect(paralus.clusters.get("edited")).toMatchObject({ proxyConfig, annotations: { owner: "shop" } });
    expect(await fleetlamp.get(`${CLUSTERS}/edited/download`)).toBe(before);
  });

  test("a deleted cluster is removing until Paralus forgets it, and the audit list has the deletion", async () => {
    paralus.put({ name: "old" });
    await send("DELETE", "/old");
    expect((await fleetlamp.get(`${CLUSTERS}/old`)).connection).toBe("removing");
    paralus.clusters.delete("old");
    expect(await outcome("GET", "/old")).toMatch(/^404 not_found/);
    expect((await fleetlamp.get("/api/audit")).items[0]).toMatchObject({
      method: "DELETE",
      path: `${CLUSTERS}/old`,
      status: 202,
    });
  });

  test.each(["nowhere", "payroll", "..%2Fcluster", "eu%3Fq=1"])(
    "%s is not a cluster of the project, for any operation",
    async (name) => {
      const before = writes();
      for (const call of [
        ["GET", `/${name}`],
        ["GET", `/${name}/download`],
        ["PUT", `/${name}`, { spec: {} }],
        ["DELETE", `/${name}`],
      ]) {
        expect(await outcome(...call)).toMatch(/^404 not_found/);
      }
      expect(writes()).toBe(before);
    },
  );

  test("a project must be both configured and known to Paralus", async () => {
    for (const project of ["finance", "typo"]) {
      const path = `/api/paralus/projects/${project}/clusters`;
      expect((await fleetlamp.request("GET", path)).status).toBe(404);
      expect((await fleetlamp.request("POST", path, { body: manifest({ name: "stray" }) })).status).toBe(404);
    }
    expect(paralus.requests.filter(({ url }) => url.includes("finance"))).toEqual([]);
  });

  test.each([
    ["POST", { metadata: { name: "a" } }, "spec: is required"],
    ["POST", manifest({ name: "1st" }), "must start with a letter"],
    ["POST", manifest({ name: "a".repeat(64) }), "at most 63"],
    ["POST", manifest({ name: "a", project: "finance" }), "the path says"],
    ["POST", manifest({ name: "a", lables: {} }), "lables"],
    ["POST", manifest({ name: "a", labels: { "paralus.dev/x": "y" } }), "reserved"],
    ["POST", manifest({ name: "a" }, { clusterType: "managed" }), "imported"],
    ["POST", manifest({ name: "a" }, { proxyConfig: { httpProxy: "http://proxy.example.com" } }), "proxyConfig"],
    ["POST", '{"metadata":', "neither JSON nor YAML"],
    ["POST", manifest({ name: "a" }, { metro: { city: "Oslo" } }), "needs the name"],
    ["POST", "", "holds 0"],
    ["POST", "spec: {}\n---\nspec: {}", "holds 2"],
    ["PUT", {}, "Give metadata or spec"],
    ["PUT", { metadata: { name: "renamed" } }, "the path says"],
    ["PUT", { metadata: { annotations: { "paralus.dev/relays": "[]" } } }, "reserved"],
  ])("%s %j is refused before it is forwarded", async (method, body, cause) => {
    const before = writes();
    expect(await outcome(method, method === "PUT" ? "/eu" : "", body)).toMatch(
      new RegExp(`^400 invalid_request .*${cause}`),
    );
    expect(writes()).toBe(before);
  });

  test("a reader can neither write nor download", async () => {
    for (const [method, path] of [
      ["POST", ""],
      ["PUT", "/eu"],
      ["DELETE", "/eu"],
      ["GET", "/eu/download"],
    ]) {
      expect(await outcome(method, path, undefined, { token: READ_TOKEN })).toMatch(/^403 forbidden/);
    }
  });

  test("neither the caller's token nor their query reaches Paralus", async () => {
    await send("GET", "/eu?metadata.project=finance");
    const { url, headers } = paralus.requests.findLast(({ url }) => url.includes("/eu"));
    expect([url, headers.authorization]).toEqual(["/infra/v3/project/default/cluster/eu", undefined]);
  });

  test("a write that fails is sent once, and Paralus's internals stay out of the answer", async () => {
    const before = writes();
    answerWith("POST", 500, { code: 2, message: `dial tcp ${SENSITIVE}database:5432: connection refused` });
    const answer = await outcome("POST", "", manifest({ name: "maybe" }));
    expect(answer).toMatch(/^502 upstream_error .*may have been made/);
    expect(answer).not.toContain(SENSITIVE);
    expect(writes()).toBe(before + 1);
  });

  test("a write that succeeded is reported so, even if it cannot be read back", async () => {
    answerWith("GET", 503, {});
    expect(await send("POST", "", manifest({ name: "unread" }))).toMatchObject({
      status: 201,
      json: { name: "unread" },
    });
  });

  test("a download that comes as raw YAML, labelled as JSON, is passed on", async () => {
    const wrapped = await fleetlamp.get(`${CLUSTERS}/eu/download`);
    paralus.intercept(
      ({ url }, response) =>
        url.endsWith("/download") && response.writeHead(200, { "Content-Type": "application/json" }).end(wrapped),
    );
    expect(await fleetlamp.get(`${CLUSTERS}/eu/download`)).toBe(wrapped);
  });
});

describe("without allowWrites", () => {
  serve({ allowWrites: false });

  test("nothing is written, though the download works", async () => {
    expect(await fleetlamp.get("/api/paralus/projects")).toEqual({
      projects: ["default", "empty", "typo"],
      allowWrites: false,
    });
    for (const call of [
      ["POST", "", manifest({ name: "a" })],
      ["PUT", "/eu", { spec: {} }],
      ["DELETE", "/eu"],
    ]) {
      expect(await outcome(...call)).toMatch(/^403 writes_disabled/);
    }
    expect(writes()).toBe(0);
    expect((await send("GET", "/eu/download")).status).toBe(200);
  });
});
