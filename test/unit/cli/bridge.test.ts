import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { kubeBridge } from "../../../cli/bridge.ts";
import { listenOnLoopback } from "../../../cli/demo/loopback.ts";
import { loadKubeconfig } from "../../../cli/kube/kubeconfig.ts";
import { kubeconfigOf, scratchFolder } from "../../support/scratch.ts";

const scratch = scratchFolder();
const CONTEXT = "arn:aws:eks/東京";

async function bridgeTo(answer = (_, response) => response.end("{}"), { user = { token: "abc\n" }, base = "" } = {}) {
  const requests = [];
  const cluster = await listenOnLoopback((request, response) => {
    requests.push(request);
    answer(request, response);
  });
  const file = scratch.write("kubeconfig", kubeconfigOf({ server: cluster.url + base }, user, CONTEXT));
  const bridge = await listenOnLoopback(kubeBridge(await loadKubeconfig(file), [{ group: "a.test", kind: "Queue" }]));
  onTestFinished(() => Promise.all([bridge.stop(), cluster.stop()]));
  const get = (path, { headers = {}, ...options } = {}) =>
    fetch(bridge.url + path, {
      redirect: "manual",
      headers: { "X-Fleetlamp-Context": encodeURIComponent(CONTEXT), ...headers },
      ...options,
    });
  return { get, requests, cluster };
}

async function expectOwnFailure(answer, cause) {
  const response = await answer;
  expect([response.status, response.headers.get("X-Fleetlamp-Bridge-Error")]).toEqual([502, "1"]);
  const text = await response.text();
  expect(text).toContain(cause);
  return text;
}

test("what collection reads passes, over one connection, below the server's own path", async () => {
  const { get, requests } = await bridgeTo(undefined, { base: "/k8s/clusters/c-1/" });
  const paths = [
    "/version",
    "/apis",
    "/api/v1",
    "/apis/apps/v1",
    "/api/v1/namespaces/kube-system",
    "/api/v1/pods?limit=500&continue=a%2Bb",
    "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-controller-manager",
    "/apis/a.test/v1alpha1/queues?watch=true",
    "/api/v1/namespaces/shop/pods",
    "/apis/a.test/v1/namespaces/shop/queues",
  ];
  for (const path of paths) expect(await (await get(path)).text()).toBe("{}");
  expect(requests.map(({ url }) => url)).toEqual(paths.map((path) => `/k8s/clusters/c-1${path}`));
  expect(new Set(requests.map(({ socket }) => socket)).size).toBe(1);
});

test("nothing else reaches the cluster", async () => {
  const { get, requests } = await bridgeTo();
  for (const path of [
    "/api/v1/secrets",
    "/api/v1/configmaps",
    "/api/v1/namespaces/kube-system/secrets",
    "/api/v1/namespaces/shop/pods/web/log",
    "/api/v1/nodes/a/proxy/pods",
    "/api/v1/pods%2F..%2Fsecrets",
    "/apis/a.test/v1/queues/a/status",
    "/apis/b.test/v1/queues",
    "/apis/coordination.k8s.io/v1/leases",
    "/api/v1/namespaces/kube-system/configmaps",
    "/api/v1/namespaces/shop/pods/web",
    "/apis/a.test/v1/namespaces/shop/queues/a",
    "/logs/",
  ]) {
    await expectOwnFailure(get(path), "not a request that collection makes");
  }
  await expectOwnFailure(get("/api/v1/pods", { method: "DELETE" }), "not a request that collection makes");
  expect(requests).toEqual([]);
});

test("only Accept and Accept-Encoding go with the kubeconfig's credentials, and compression survives", async () => {
  const { get, requests } = await bridgeTo((_, response) =>
    response.setHeader("Content-Encoding", "gzip").end(gzipSync("[]")),
  );
  const headers = { Accept: "application/json;as=Table", Authorization: "Bearer other", "Impersonate-User": "admin" };
  expect(await (await get("/version", { headers })).text()).toBe("[]");
  expect(requests[0].headers).toMatchObject({ accept: headers.Accept, authorization: "Bearer abc" });
  expect(requests[0].headers["accept-encoding"]).toContain("gzip");
  expect(requests[0].headers).not.toHaveProperty("impersonate-user");
});

test("a redirect is not followed, and its address is not passed on", async () => {
  const { get, requests } = await bridgeTo((_, response) => response.writeHead(302, { Location: "/login" }).end());
  const response = await get("/version");
  expect([response.status, response.headers.get("Location"), requests.length]).toEqual([302, null, 1]);
});

test("a quiet watch answers at once, and abandoning it closes the upstream", async () => {
  const { get, requests } = await bridgeTo((_, response) => response.flushHeaders());
  const response = await get("/api/v1/pods?watch=true");
  await response.body.cancel();
  await expect.poll(() => requests[0].socket.destroyed, { timeout: 20_000 }).toBe(true);
});

test("a stream that breaks upstream does not end cleanly", async () => {
  const { get, requests } = await bridgeTo((_, response) => response.write("{}\n"));
  const response = await get("/api/v1/pods?watch=true");
  requests[0].socket.destroy();
  await expect(response.text()).rejects.toThrow();
});

test("the bridge's own failures name their cause", async () => {
  const { get, cluster } = await bridgeTo();
  await expectOwnFailure(get("/version", { headers: { "X-Fleetlamp-Context": "other" } }), 'no context "other"');
  await cluster.stop();
  await expectOwnFailure(get("/version"), "ECONNREFUSED");
});

describe("an exec plugin", () => {
  function plugin(name, status) {
    const log = scratch.write(`${name}.log`, "");
    const script = `require("fs").appendFileSync(process.env.LOG, process.env.KUBERNETES_EXEC_INFO + "\\n");
      console.log(JSON.stringify({ status: ${JSON.stringify(status)} }));`;
    const exec = { command: process.execPath, args: ["-e", script], env: [{ name: "LOG", value: log }] };
    return {
      user: { exec },
      runs: () =>
        readFileSync(log, "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line)),
    };
  }

  test("runs once for many requests, and again after a 401", async () => {
    const { user, runs } = plugin("lasting", { token: "issued" });
    const { get, requests } = await bridgeTo(
      (request, response) => response.writeHead(request.url === "/api" ? 401 : 200).end(),
      { user },
    );
    await Promise.all([get("/version"), get("/version"), get("/version")]);
    await get("/api");
    expect(runs()).toMatchObject([{ kind: "ExecCredential", spec: { interactive: false } }]);
    await get("/version");
    expect(runs()).toHaveLength(2);
    expect(requests.at(-1).headers.authorization).toBe("Bearer issued");
  });

  test("runs again once its credential has expired", async () => {
    const { user, runs } = plugin("expired", { token: "issued", expirationTimestamp: "2020-01-01T00:00:00Z" });
    const { get } = await bridgeTo(undefined, { user });
    await get("/version");
    await get("/version");
    expect(runs()).toHaveLength(2);
  });

  test.each([
    [{ command: "./absent", installHint: "Install it with brew." }, "is not installed. Install it with brew."],
    [
      { command: process.execPath, args: ["-e", "console.error('Sign in first'); process.exit(1)"] },
      "failed: Sign in first",
    ],
    [{ command: process.execPath, args: ["-e", "console.log('hunter2')"] }, "did not print an ExecCredential"],
  ])("that fails says why, and never what it printed", async (exec, cause) => {
    const { get } = await bridgeTo(undefined, { user: { exec } });
    expect(await expectOwnFailure(get("/version"), cause)).not.toContain("hunter2");
  });
});
