import { Readable } from "node:stream";
import { setImmediate as tick } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { parseAllDocuments } from "yaml";
import { reconnectDelay, runAgent } from "../../../cli/agent/agent.ts";
import { Relay } from "../../../cli/agent/relay.ts";
import { listenOnLoopback } from "../../../cli/demo/loopback.ts";
import { separateSecrets } from "../../../cli/deploy/secrets.ts";
import { COLLECTED_RESOURCES } from "../../../cli/kube/collected-resources.ts";
import { agentManifest } from "../../../cli/manifests/agent.ts";
import { resolveConfig } from "../../../shared/config/config.ts";
import { decodePart } from "../../../shared/connections/agent-protocol.ts";
import { KINDS } from "../../../shared/resources/registry.ts";

/** A relay over an API server that answers every request with `body()`. */
function relayOver(body = () => Readable.from([Buffer.from("{}")]), groups = []) {
  const [asked, sent] = [[], []];
  async function get(path, _, signal) {
    asked.push({ path, signal });
    return Object.assign(body(), {
      statusCode: 200,
      headers: { "content-type": "application/json", "set-cookie": "a" },
    });
  }
  const relay = new Relay({ cluster: { get }, groups }, async (message) => void sent.push(message));
  const tell = (message) => relay.receive(JSON.stringify({ id: "1", ...message }));
  const ask = (path, more) => tell({ type: "get", path, accept: "application/json", window: 512 * 1024, ...more });
  return { asked, sent, tell, ask };
}

test.each([
  "/api/v1/secrets",
  "/api/v1/namespaces/kube-system/secrets/token",
  "/api/v1/watch/secrets",
  "/api/v1/configmaps",
  "/api/v1/pods/../secrets",
  "/api/v1/pods/%2e%2e/secrets",
  "/api/v1/pods%2f..%2fsecrets",
  "/api/v1/pods\\..\\secrets",
  "/api/v1/secrets?/api/v1/pods",
  "/api/v1/namespaces/shop/pods/web/log",
  "/api/v1/nodes/a/proxy/pods",
  "/apis/example.com/v1/widgets",
  "//cluster.test/api/v1/pods",
  "@cluster.test/api/v1/pods",
  "",
])("%s is refused, and never sent to the API server", async (path) => {
  const { ask, asked, sent } = relayOver(undefined, [""]);
  ask(path, { groups: ["example.com"] });
  await tick();
  expect([asked, decodePart(sent[0]).refused]).toEqual([[], expect.stringContaining("does not pass")]);
});

test("cli/kube/collected-resources.ts names each kind of the registry, and nothing else", () => {
  const registered = KINDS.map(({ group, plural, only }) =>
    only ? `${group} namespaces/${only.namespace}/${plural}/${only.name}` : `${group} ${plural}`,
  );
  const listed = [...COLLECTED_RESOURCES].flatMap(([group, resources]) => resources.map((each) => `${group} ${each}`));
  expect(new Set(listed)).toEqual(new Set(registered));
});

// Agents of this release stay in clusters after Fleetlamp is upgraded, so these bytes must not change.
test("version 1 of the protocol: a small answer is one message, and what is unknown is ignored", async () => {
  const { ask, tell, asked, sent } = relayOver();
  tell({ type: "invented-later" });
  ask("/api/v1/pods?limit=500", { inventedLater: true, method: "DELETE" });
  await expect.poll(() => sent, { timeout: 60_000 }).toHaveLength(1);
  expect(asked[0].path).toBe("/api/v1/pods?limit=500");
  expect(String(sent[0])).toBe(
    '{"id":"1","head":{"status":200,"headers":{"content-type":"application/json"}},"end":true}\n{}',
  );
  expect(decodePart(Buffer.from('{"id":"1","inventedLater":1}\nbody'))).toEqual({ id: "1", body: Buffer.from("body") });
});

test("an endless answer is read only as far as it is acknowledged, and no further once it is cancelled", async () => {
  const endless = () =>
    new Readable({
      read() {
        this.push(Buffer.alloc(64 * 1024));
      },
    });
  const { ask, tell, asked, sent } = relayOver(endless);
  async function settledKiB() {
    for (let turn = 0; turn < 50; turn++) await tick();
    return sent.reduce((sum, message) => sum + decodePart(message).body.length, 0) / 1024;
  }
  ask("/api/v1/pods");
  expect(await settledKiB()).toBe(512);
  tell({ type: "ack", bytes: 256 * 1024 });
  expect(await settledKiB()).toBe(768);
  tell({ type: "cancel" });
  tell({ type: "ack", bytes: 256 * 1024 });
  expect([await settledKiB(), asked[0].signal.aborted]).toEqual([768, true]);
});

test("the delay before reconnecting doubles up to half a minute, and half of it is random", () => {
  expect([0, 1, 2, 6, 5000].map((failures) => reconnectDelay(failures, 1))).toEqual([500, 1000, 2000, 30_000, 30_000]);
  expect(reconnectDelay(9, 0)).toBe(15_000);
});

const configOf = (settings) => resolveConfig(settings, () => undefined);

test.each([
  [502, /may be reloading/],
  [404, /Check --url/],
])("a bare %i is logged with its likely cause", async (status, cause) => {
  const server = await listenOnLoopback((_, response) => response.writeHead(status).end());
  const stop = new AbortController();
  const log = vi.fn(() => stop.abort());
  const cluster = { get: () => Promise.reject(new Error("No cluster is needed.")) };
  await runAgent({ url: server.url, name: "factory", secret: "secret", cluster, groups: [], log }, stop.signal);
  await server.stop();
  expect(log.mock.calls).toEqual([[{ level: "error", event: "connect_failed", error: expect.stringMatching(cause) }]]);
});

describe("the config", () => {
  test.each([
    [{ clusters: [{ name: "a", agent: "s", url: "https://a.test" }] }, "cannot go with url"],
    [{ clusters: [{ name: "a", agent: "s", context: "a" }] }, "cannot go with context"],
    [{ clusters: ["a", "b"].map((name) => ({ name, agent: "s" })) }, "is also the secret of clusters[0]"],
    [{ clusters: [{ name: "a", agent: true }] }, "is a secret, not a switch"],
    [
      {
        clusters: [{ name: "a", agent: "shared-secret" }],
        webhooks: [{ name: "ci", type: "generic", secret: "shared-secret" }],
      },
      "is also the secret of webhooks[0]",
    ],
  ])("refuses %j", (settings, message) => expect(() => configOf(settings)).toThrow(message));

  test("a secret that is written in the file stays out of the deployed bundle", () => {
    const { config, values } = separateSecrets({ clusters: [{ name: "a", agent: "in-the-file" }] }, () => undefined);
    expect([JSON.stringify(config).includes("in-the-file"), Object.values(values)]).toEqual([false, ["in-the-file"]]);
  });
});

describe("the manifest", () => {
  const config = configOf({
    url: "https://status.test",
    clusters: [{ name: "plant $(1)", agent: "never-printed" }],
    resources: [{ group: "example.com", kind: "Widget" }],
  });

  test("takes the address, the cluster and the custom groups from the config, and holds no secret", () => {
    const text = agentManifest(config, { image: "fleetlamp:1" });
    const { spec } = parseAllDocuments(text).at(-1).toJS().spec.template;
    expect(spec.containers[0].args).toEqual([
      "agent",
      "--url=https://status.test",
      "--cluster=plant $$(1)",
      "--group=example.com",
    ]);
    expect(text).not.toContain("never-printed");
  });

  test.each([
    [{}, "Give --image"],
    [{ image: "a", cluster: "plant" }, 'no cluster "plant"'],
    [{ image: "a", url: "http://status.test" }, "--url must use https"],
  ])("refuses %j", (options, message) => expect(() => agentManifest(config, options)).toThrow(message));
});
