import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { makeDeployment, makeNamespace } from "../../cli/demo/objects.ts";
import { trustFaults } from "../../cli/deploy/limits.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { clientOf, eventually } from "../support/fleetlamp.ts";
import { runCommand, startCommand } from "../support/process.ts";
import { run } from "../support/programs.ts";
import { kubeconfigOf, scratchFolder } from "../support/scratch.ts";

const scratch = scratchFolder();
const cwd = scratch.path;

const plane = await startControlPlane({ controllers: ["serviceaccount-token"] });
afterAll(plane.stop);
await plane.addNode("a");
await plane.apply(makeNamespace("shop"), makeDeployment("web", { namespace: "shop" }));

const components = [{ name: "Shop", targets: [{ kind: "Deployment", namespace: "shop", name: "web" }] }];
const config = scratch.write("shop.yaml", { clusters: [{ name: "eu", context: plane.context }], components });

async function serve(config, kubeconfig) {
  const running = await startCommand(["serve", "--config", config, "--kubeconfig", kubeconfig], { cwd });
  onTestFinished(running.kill);
  return clientOf(running.url, running.token);
}

async function doctor(config, kubeconfig) {
  const { code, output } = await runCommand(["doctor", "--config", config, "--kubeconfig", kubeconfig], { cwd });
  return { code, faults: output.match(/(?<=FAIL {2}).*/g) ?? [] };
}

test("serve reads a cluster behind a private CA with each kind of credential", async () => {
  const certified = JSON.parse(readFileSync(plane.certificateKubeconfig, "utf8")).users[0].user;
  const [certificate, key] = [certified["client-certificate-data"], certified["client-key-data"]].map(atob);
  const files = { "ca.crt": plane.ca, "client.crt": certificate, "client.key": key, token: `${plane.token}\n` };
  for (const [name, content] of Object.entries(files)) scratch.write(`kube/${name}`, content);
  const plugin = (status) => ({
    exec: { command: process.execPath, args: ["-p", "process.argv[1]", JSON.stringify({ status })] },
  });
  const users = {
    token: { token: plane.token },
    "token-file": { tokenFile: "token" },
    certificate: certified,
    "certificate-files": { "client-certificate": "client.crt", "client-key": "client.key" },
    "plugin-token": plugin({ token: plane.token }),
    "plugin-certificate": plugin({ clientCertificateData: certificate, clientKeyData: key }),
    wrong: { token: "wrong" },
  };
  const names = Object.keys(users);
  const kubeconfig = scratch.write("kube/config", {
    clusters: [{ name: "eu", cluster: { server: `${plane.url}/`, "certificate-authority": "ca.crt" } }],
    users: names.map((name) => ({ name, user: users[name] })),
    contexts: names.map((name) => ({ name, context: { cluster: "eu", user: name } })),
  });
  const fleetlamp = await serve(
    scratch.write("users.yaml", { clusters: names.map((name) => ({ name, context: name })) }),
    kubeconfig,
  );

  for (const name of names) {
    const expected =
      name === "wrong" ? { connection: "unreachable" } : { connection: "connected", nodes: { ready: 1 } };
    await eventually(async () => expect(await fleetlamp.refresh(name), name).toMatchObject(expected));
  }
});

test("a url with a ca, and a role for one namespace, is all that serve and doctor need", async () => {
  scratch.write("tenant/ca.pem", plane.ca);
  const write = (token, ca) =>
    scratch.write("tenant/fleetlamp.yaml", {
      clusters: [{ name: "eu", url: plane.url, token, ca, namespaces: ["shop"] }],
      components,
    });
  const print = ["manifest", "rbac", "--config", write("unset", "ca.pem"), "--cluster", "eu", "--namespace", "shop"];
  const { stdout: manifest } = await runCommand(print, { cwd });
  expect(parseAllDocuments(manifest).map((each) => each.get("kind"))).toEqual([
    "ServiceAccount",
    "Role",
    "RoleBinding",
  ]);
  await plane.kubectl(["apply", "-f", "-"], manifest);
  const token = (await plane.kubectl(["-n", "shop", "create", "token", "fleetlamp"])).trim();

  const unused = scratch.write("tenant/kubeconfig", "");
  expect(await doctor(write(token, plane.ca), unused)).toEqual({ code: 0, faults: [] });
  expect((await doctor(write(token, "absent.pem"), unused)).faults).toEqual([
    expect.stringMatching(/clusters\[0\].ca .*absent.pem cannot be read/),
  ]);
  const fleetlamp = await serve(write(token, "ca.pem"), unused);
  await fleetlamp.refresh("eu");
  const { connection, attention } = await fleetlamp.refresh("eu");
  expect([connection, attention.filter((line) => /Denied/.test(line))]).toEqual(["connected", []]);
  expect((await fleetlamp.get("/api/clusters/eu/resources?kind=Deployment")).items).toHaveLength(1);
});

test("a kubeconfig's proxy-url is used", async () => {
  const tunnelled = [];
  const proxy = createServer().on("connect", ({ url }, socket) => {
    tunnelled.push(url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(new URL(plane.url).port, "127.0.0.1"), socket, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const cluster = {
    server: plane.url,
    "certificate-authority-data": btoa(plane.ca),
    "proxy-url": `http://127.0.0.1:${proxy.address().port}`,
  };
  const kubeconfig = scratch.write("proxied", kubeconfigOf(cluster, { token: plane.token }, plane.context));
  expect(await doctor(config, kubeconfig)).toEqual({ code: 0, faults: [] });
  expect(tunnelled).toContain(new URL(plane.url).host);
});

test("a certificate that is not trusted stops doctor at TLS, and deploy before it uploads", async () => {
  const kubeconfig = scratch.write("no-ca", kubeconfigOf({ server: plane.url }, { token: plane.token }, plane.context));
  expect((await doctor(config, kubeconfig)).faults[0]).toMatch(
    /^TLS: .* not trusted. Check certificate-authority-data/,
  );
  expect(await trustFaults({ clusters: [{ url: plane.url.replace("127.0.0.1", "localhost") }] })).toEqual([
    { path: ["clusters", 0, "url"], message: expect.stringContaining("private CA") },
  ]);
});

describe("with the printed role", async () => {
  const manifest = (await runCommand(["manifest", "rbac", "--token"], { cwd })).stdout;
  await plane.kubectl(["apply", "-f", "-"], manifest);
  const token = await plane.kubectl(["-n", "fleetlamp", "create", "token", "fleetlamp", "--duration=8760h"]);
  const kubeconfig = plane.kubeconfigFor(token);
  const asFleetlamp = (...args) =>
    run("kubectl", [`--kubeconfig=${plane.kubeconfigFor(token.trim())}`, `--cache-dir=${cwd}/cache`, ...args]);

  test("coverage is full, and doctor finds no fault", async () => {
    const fleetlamp = await serve(config, kubeconfig);
    await eventually(async () => expect(await fleetlamp.statusOf("shop")).toBe("operational"));
    const { coverage } = await fleetlamp.refresh("eu");
    expect(coverage.length).toBeGreaterThan(10);
    expect(coverage.filter(({ state }) => state !== "available")).toEqual([]);
    expect(await doctor(config, kubeconfig)).toEqual({ code: 0, faults: [] });
  });

  test("the token reads no Secret and no other ConfigMap, and writes nothing", async () => {
    for (const attempt of [
      "get secrets -A",
      "-n fleetlamp get secret fleetlamp-token",
      "-n kube-system get configmaps",
      "-n shop delete deployment web",
    ]) {
      await expect(asFleetlamp(...attempt.split(" ")), attempt).rejects.toThrow("Forbidden");
    }
  });

  test("the lasting token is issued, and read as the manual says", async () => {
    const template = "go-template={{.data.token | base64decode}}";
    const lasting = await eventually(() =>
      plane.kubectl(["-n", "fleetlamp", "get", "secret", "fleetlamp-token", "-o", template]),
    );
    expect(await doctor(config, plane.kubeconfigFor(lasting))).toEqual({ code: 0, faults: [] });
  });

  test("doctor names each rule that is taken away, and no other", async () => {
    const role = parseAllDocuments(manifest)
      .map((document) => document.toJS())
      .find(({ kind }) => kind === "ClusterRole");
    role.rules = role.rules.filter(({ apiGroups }) => !apiGroups.includes("networking.k8s.io"));
    role.rules.find(({ resources }) => resources.includes("jobs")).verbs = ["list"];
    await plane.kubectl(["replace", "-f", "-"], JSON.stringify(role));
    onTestFinished(async () => {
      await plane.kubectl(["apply", "-f", "-"], manifest);
      await eventually(() => asFleetlamp("get", "ingresses"));
    });
    await eventually(() => expect(asFleetlamp("get", "ingresses")).rejects.toThrow("Forbidden"));

    const { code, faults } = await doctor(config, kubeconfig);
    expect(code).toBe(1);
    expect(faults.map((fault) => /may not (.*?)\. /.exec(fault)[1]).sort()).toEqual([
      "list ingresses.networking.k8s.io",
      "watch cronjobs.batch",
      "watch ingresses.networking.k8s.io",
      "watch jobs.batch",
    ]);
  });
});

test("the API server accepts the tunnel under the restricted Pod Security level", async () => {
  const { stdout } = await runCommand(
    ["manifest", "tunnel", "--hostname", "k8s.example.com", "--namespace", "tunnel"],
    { cwd },
  );
  await plane.apply(makeNamespace("tunnel", { labels: { "pod-security.kubernetes.io/warn": "restricted" } }));
  const applied = await plane.kubectl(
    ["apply", "--server-side", "--validate=strict", "--warnings-as-errors", "-f", "-"],
    stdout,
  );
  expect(applied).toContain("deployment.apps/fleetlamp-tunnel");
});
