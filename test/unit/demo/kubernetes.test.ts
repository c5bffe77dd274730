import { afterEach, beforeEach, expect, test } from "vitest";
import { startFakeCluster } from "../../../cli/demo/kubernetes/server.ts";
import {
  makeDaemonSet,
  makeDeployment,
  makeNode,
  makePod,
  makeStatefulSet,
  makeWorkload,
} from "../../../cli/demo/objects.ts";
import { workloadOf } from "../../../shared/resources/ownership.ts";
import { pod as podKind } from "../../../shared/resources/pod.ts";
import { KINDS } from "../../../shared/resources/registry.ts";
import { inventoryOf, recordOf } from "../../support/inventory.ts";

let cluster;
beforeEach(async () => {
  cluster = await startFakeCluster({ token: "secret" });
});
afterEach(() => cluster.close());

const send = (path) => fetch(cluster.url + path, { headers: { Authorization: "Bearer secret", Connection: "close" } });
const get = async (path) => (await send(path)).json();
const names = ({ items }) => items.map((item) => item.metadata.name);
const head = async () => (await get("/api/v1/pods?limit=1")).metadata.resourceVersion;

async function events(cursor) {
  const text = await (await send(`/api/v1/pods?watch=1&timeoutSeconds=1&resourceVersion=${cursor}`)).text();
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

test("a wrong token is refused, and a denied type is forbidden until it is allowed", async () => {
  expect((await fetch(`${cluster.url}/version`)).status).toBe(401);
  cluster.deny("pods");
  expect(await get("/api/v1/pods")).toMatchObject({ kind: "Status", code: 403 });
  cluster.allow("pods");
  expect(await get("/api/v1/pods")).toMatchObject({ kind: "PodList", items: [] });
});

test("later pages show the objects as they were at the first", async () => {
  cluster.apply(makePod("c"), makePod("a"), makePod("b"));
  const first = await get("/api/v1/pods?limit=1");
  cluster.remove(makePod("b"));
  cluster.apply(makePod("aa"));
  expect(names(await get("/api/v1/pods"))).toEqual(["a", "aa", "c"]);
  expect(names(await get(`/api/v1/pods?continue=${first.metadata.continue}`))).toEqual(["b", "c"]);
});

test("a watch replays what changed, and a write that changes nothing is no event", async () => {
  const cursor = await head();
  cluster.apply(makePod("a"), makePod("a"), makeNode("n"), makePod("a", { node: "n" }));
  cluster.remove(makePod("a"));
  expect((await events(cursor)).map(({ type }) => type)).toEqual(["ADDED", "MODIFIED", "DELETED"]);
});

test("compaction expires cursors and continue tokens", async () => {
  cluster.apply(makePod("a"), makePod("b"));
  const { metadata } = await get("/api/v1/pods?limit=1");
  cluster.compact();
  expect(await events(metadata.resourceVersion)).toMatchObject([{ type: "ERROR", object: { code: 410 } }]);
  expect(await get(`/api/v1/pods?continue=${metadata.continue}`)).toMatchObject({ code: 410, reason: "Expired" });
});

test("a rebuilt cluster has another identity and a lower revision", async () => {
  const identity = async () => (await get("/api/v1/namespaces/kube-system")).metadata.uid;
  const [uid, cursor] = [await identity(), await head()];
  cluster.rebuild();
  expect(await identity()).not.toBe(uid);
  expect(Number(await head())).toBeLessThan(Number(cursor));
});

test("a custom kind is served from its first object until its definition goes", async () => {
  const path = "/apis/example.com/v1/policies";
  expect((await send(path)).status).toBe(404);
  cluster.apply({ apiVersion: "example.com/v1", kind: "Policy", metadata: { name: "p" } });
  expect((await get(path)).items).toMatchObject([{ kind: "Policy" }]);
  cluster.unserve("example.com", "Policy");
  expect((await get("/apis")).groups.map(({ name }) => name)).not.toContain("example.com");
});

test("a stopped server comes back at the same address with its objects", async () => {
  cluster.apply(makePod("a"));
  await cluster.stop();
  await expect(send("/version")).rejects.toThrow();
  await cluster.start();
  expect(names(await get("/api/v1/pods"))).toEqual(["a"]);
});

test("what the builders make is healthy, and a workload's pods lead back to it", () => {
  const objects = makeWorkload("web", { nodes: ["n"] });
  for (const object of [makeNode("n"), makeDeployment("a"), makeStatefulSet("b"), makeDaemonSet("c"), ...objects]) {
    const kind = KINDS.find(({ kind }) => kind === object.kind);
    expect(kind.health(recordOf(kind, object)).health, object.kind).toBe("Healthy");
  }
  expect(workloadOf(recordOf(podKind, objects.at(-1)), inventoryOf(objects))).toMatchObject({
    kind: "Deployment",
    name: "web",
  });
});
