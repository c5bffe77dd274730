import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { application, canary, makeHelmRelease, makeKustomization } from "../../cli/demo/gitops-objects.ts";
import { argocdManifest } from "../../cli/manifests/argocd.ts";
import { rolloutsManifest } from "../../cli/manifests/rollouts.ts";
import { resolveConfig } from "../../shared/config/config.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { allDeployments, t } from "../support/deployments.ts";
import { clientOf, eventually } from "../support/fleetlamp.ts";
import { describeOutside } from "../support/outside.ts";
import { runCommand, startCommand } from "../support/process.ts";
import { run } from "../support/programs.ts";

let plane;
beforeAll(async () => {
  plane = await startControlPlane();
});
afterAll(() => plane?.stop());

/** Runs the commands in a manifest's opening comment, as its reader would. */
async function follow(print) {
  const folder = await mkdtemp(join(tmpdir(), "fleetlamp-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const manifest = print(
    resolveConfig({}, () => undefined),
    { namespace: "default" },
  );
  await writeFile(join(folder, "FILE"), manifest);
  const commands = [...manifest.matchAll(/^# {3,}(kubectl .*)$/gm)].map(([, command]) => command);
  const settings = `cd "$1"; export HOME="$1" KUBECONFIG="$2" SECRET="$3"`;
  await run("sh", ["-ec", [settings, ...commands].join("\n"), "sh", folder, plane.kubeconfig, SECRET]);
}

const SECRET = 'a "quoted", $odd secret';
const dataOf = async (path) => (await plane.request("GET", `/api/v1/namespaces/default/${path}`)).data;

test("the Argo CD manifest's commands keep the settings and secrets that are already there", async () => {
  const existing = (kind, name, data) => JSON.stringify({ apiVersion: "v1", kind, metadata: { name }, data });
  await plane.kubectl(
    ["apply", "-f", "-"],
    existing("ConfigMap", "argocd-notifications-cm", { "service.slack": "a: b" }),
  );
  await plane.kubectl(["apply", "-f", "-"], existing("Secret", "argocd-notifications-secret", { slack: btoa("x") }));
  await follow(argocdManifest);

  expect(await dataOf("configmaps/argocd-notifications-cm")).toMatchObject({
    "service.slack": "a: b",
    "service.webhook.fleetlamp": expect.stringContaining("/hooks/argocd"),
  });
  expect(await dataOf("secrets/argocd-notifications-secret")).toEqual({
    slack: btoa("x"),
    "fleetlamp-token": btoa(SECRET),
  });
});

test("the Rollouts manifest's commands make what is not there yet", async () => {
  await follow(rolloutsManifest);
  expect(await dataOf("configmaps/argo-rollouts-notification-configmap")).toHaveProperty(["trigger.fleetlamp"]);
  expect(await dataOf("secrets/argo-rollouts-notification-secret")).toEqual({ "fleetlamp-token": btoa(SECRET) });
});

test("the Argo CD manifest can be piped into apply on a fresh install, and the stock labels stay", async () => {
  const labels = { "app.kubernetes.io/name": "argocd-notifications-controller", "app.kubernetes.io/part-of": "argocd" };
  const metadata = { name: "argocd-notifications-cm", namespace: "argocd", labels };
  await plane.kubectl(["create", "namespace", "argocd"]);
  await plane.kubectl(["apply", "-f", "-"], JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata }));
  await plane.kubectl(["apply", "-f", "-"], (await runCommand(["manifest", "argocd"], { cwd: tmpdir() })).stdout);

  expect(await plane.request("GET", "/api/v1/namespaces/argocd/configmaps/argocd-notifications-cm")).toMatchObject({
    metadata: { labels },
    data: { "template.fleetlamp": expect.any(String) },
  });
});

test.each(["argocd", "rollouts"])(
  "the %s manifest warns beside the pipe, with a command that is safe",
  async (type) => {
    const namespace = `piped-${type}`;
    const { stdout, stderr } = await runCommand(["manifest", type, "--namespace", namespace], { cwd: tmpdir() });
    expect(stderr).toMatch(/^Warning: .*`kubectl apply` deletes/);

    const { name } = parse(stdout).metadata;
    const existing = {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name, namespace },
      data: { "trigger.mine": "" },
    };
    await plane.kubectl(["create", "namespace", namespace]);
    await plane.kubectl(["apply", "-f", "-"], JSON.stringify(existing));
    const [, command] = /`(kubectl -n .*)`/.exec(stderr);
    const home = await mkdtemp(join(tmpdir(), "fleetlamp-"));
    onTestFinished(() => rm(home, { recursive: true }));
    await run("sh", ["-ec", `cat | HOME="$1" KUBECONFIG="$2" ${command}`, "sh", home, plane.kubeconfig], stdout);

    const { data } = await plane.request("GET", `/api/v1/namespaces/${namespace}/configmaps/${name}`);
    expect(Object.keys(data)).toEqual(expect.arrayContaining(["trigger.mine", "template.fleetlamp"]));
  },
);

describeOutside("objects that the real CustomResourceDefinitions accept", (path) => {
  const CRDS = [
    "application-crd.yaml",
    "rollout-crd.yaml",
    "kustomize.toolkit.fluxcd.io_kustomizations.yaml",
    "helm.toolkit.fluxcd.io_helmreleases.yaml",
  ];

  async function put({ metadata: { uid: _uid, generation: _generation, ...metadata }, ...object }) {
    const manifest = JSON.stringify({ ...object, metadata });
    await plane.kubectl(["apply", "--server-side", "-f", "-"], manifest);
    // An Application's status is no subresource.
    if (object.kind === "Application") return;
    await plane.kubectl(["apply", "--server-side", "--subresource=status", "-f", "-"], manifest);
  }

  test("make a deployment record by polling alone", async () => {
    await plane.installCrds(CRDS.map((file) => path("crds", file)));
    const namespace = "default";
    const sync = (revision, start, phase) => ({
      revisions: [revision],
      startedAt: t(start),
      finishedAt: t(start + 5),
      phase,
    });
    const shop = (...syncs) => application("shop", { namespace, syncs: [sync("a", 0, "Succeeded"), ...syncs] });
    await put(shop());
    await put(makeKustomization("apps", { namespace, revision: "main@sha1:k", reconciledAt: t(10) }));
    await put(makeHelmRelease("cache", { namespace, releases: [{ chartVersion: "1.0.0", deployedAt: t(20) }] }));

    const cwd = await mkdtemp(join(tmpdir(), "fleetlamp-"));
    const server = await startCommand(["serve", "--kubeconfig", plane.kubeconfig], { cwd });
    onTestFinished(() => server.stop().then(() => rm(cwd, { recursive: true })));
    const lamp = clientOf(server.url, server.token);
    const outline = async () =>
      (await allDeployments(lamp.get)).map(
        (found) => `${found.application} ${found.phase}${found.parentId ? " child" : ""}`,
      );
    const atFirst = ["cache succeeded", "apps succeeded", "shop succeeded"];
    await eventually(async () => expect(await outline()).toEqual(atFirst));

    // The failure is gone from the object before the next refresh, and only the watch can tell of it.
    await put(shop(sync("b", 100, "Failed")));
    await put(shop(sync("c", 200, "Succeeded")));
    await put(
      canary("web", { revision: 2, state: "aborted", startedAt: t(202), changedAt: t(400), application: "shop" }),
    );
    await lamp.refresh((await lamp.get("/api/clusters")).items[0].name);
    expect(await outline()).toEqual(["web aborted child", "shop aborted", "shop failed", ...atFirst]);
  });
});
