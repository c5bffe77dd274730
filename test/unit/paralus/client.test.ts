import { expect, onTestFinished, test } from "vitest";
import { startFakeParalus } from "../../../cli/demo/paralus/server.ts";
import { listAllClusters, ParalusProject } from "../../../functions/upstream/paralus.ts";

async function start(options) {
  const paralus = await startFakeParalus(options);
  onTestFinished(paralus.close);
  return paralus;
}

test.each(["real", "swagger"])("the inventory holds each cluster of each project of a %s server", async (mode) => {
  const phases = ["connected", "pending", "registered", "removing", "unreachable"];
  const clusters = [...phases.map((phase) => ({ name: phase, phase })), { name: "till", project: "stores" }];
  const { config } = await start({ mode, clusters, projects: ["default", "empty"] });
  const found = await listAllClusters(config, 30_000);
  expect(found.map(({ project, name, connection }) => `${project}/${name} ${connection}`)).toEqual([
    "default/connected connected",
    "default/pending pending",
    "default/registered unknown",
    "default/removing removing",
    "default/unreachable unreachable",
    "stores/till connected",
  ]);
});

test("one failing project fails the inventory, so that its clusters do not look removed", async () => {
  const { config } = await start({ clusters: [{ name: "eu" }] });
  await expect(listAllClusters({ ...config, projects: ["default", "typo"] }, 30_000)).rejects.toThrow(
    'no project "typo"',
  );
});

test.each([
  ["a sign-in page", 200, { "Content-Type": "text/html" }, "<html>"],
  ["another service's JSON", 200, { "Content-Type": "application/json" }, '{"ok":true}'],
  ["a cut-off reply", 200, { "Content-Type": "application/json" }, '{"items":['],
  ["a redirect", 302, { Location: "/login" }, ""],
])("%s is an error, not an empty fleet", async (_, status, headers, body) => {
  const paralus = await start({});
  paralus.intercept((_, response) => response.writeHead(status, headers).end(body));
  await expect(listAllClusters(paralus.config, 30_000)).rejects.toThrow("Check paralus.url");
  expect(paralus.requests).toHaveLength(1);
});

test("a reply in YAML is read, and one malformed item does not cost the rest", async () => {
  const paralus = await start({});
  const yaml = "items:\n- 7\n- metadata: { name: eu, project: default }\n- metadata: { name: hr, project: other }\n";
  paralus.intercept((_, response) => response.writeHead(200, { "Content-Type": "application/yaml" }).end(yaml));
  expect(await listAllClusters(paralus.config, 30_000)).toMatchObject([{ name: "eu" }]);
});

test("a server that never answers is given up on", async () => {
  const paralus = await start({});
  paralus.intercept(() => true);
  await expect(listAllClusters(paralus.config, 50)).rejects.toMatchObject({ code: "upstream_timeout" });
});

test.each(["real", "swagger"])("a wrong or missing secret on a %s server says to check the key", async (mode) => {
  const { config } = await start({ mode });
  for (const apiSecret of ["wrong", undefined]) {
    await expect(listAllClusters({ ...config, apiSecret }, 30_000)).rejects.toMatchObject({
      code: "upstream_unauthorized",
      message: expect.stringContaining("check the API key"),
    });
  }
});

test("a key that may only read is told which permission a write needs", async () => {
  const { config } = await start({ readOnly: true, clusters: [{ name: "eu" }] });
  const project = new ParalusProject({ ...config, allowWrites: true }, "default", 30_000);
  await expect(project.remove("eu")).rejects.toMatchObject({
    code: "upstream_denied",
    message: expect.stringContaining("cluster.write"),
  });
});

test("a refusal that repeats the key does not pass it on", async () => {
  const paralus = await start({});
  const refusal = JSON.stringify({ code: 2, message: `not for ${paralus.config.apiKey}` });
  paralus.intercept((_, response) => response.writeHead(500).end(refusal));
  const project = new ParalusProject({ ...paralus.config, allowWrites: true }, "default", 30_000);
  await expect(project.create({ metadata: { name: "eu" }, spec: {} })).rejects.toThrow(/not for …$/);
});

test("a short key does not garble our own advice", async () => {
  const { config } = await start({});
  await expect(listAllClusters({ ...config, apiKey: "key" }, 30_000)).rejects.toThrow("check the API key");
});

test("an unknown location is told from an unknown project, which the server reports alike", async () => {
  const { config } = await start({ clusters: [{ name: "eu" }] });
  const projectOf = (name) => new ParalusProject({ ...config, projects: [name], allowWrites: true }, name, 30_000);
  const manifest = { metadata: { name: "new" }, spec: { metro: { name: "atlantis" } } };
  const refusal = { code: "invalid_request", message: expect.stringContaining('spec.metro.name: "atlantis"') };

  await expect(projectOf("default").create(manifest)).rejects.toMatchObject(refusal);
  await expect(projectOf("default").update("eu", { spec: manifest.spec })).rejects.toMatchObject(refusal);
  await expect(projectOf("typo").create(manifest)).rejects.toThrow('no project "typo"');
});
