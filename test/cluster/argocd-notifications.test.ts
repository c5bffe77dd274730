import { readdirSync, readFileSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { application, canary } from "../../cli/demo/gitops-objects.ts";
import { iso } from "../../shared/lib/time.ts";
import { startArgoNotifications } from "../support/argocd.ts";
import { allDeployments, t } from "../support/deployments.ts";
import { startWithJournalSql } from "../support/journal-sql.ts";
import { describeOutside } from "../support/outside.ts";
import { runCommand } from "../support/process.ts";

const SECRET = "a-secret-with-$dollar: and spaces";
const config = {
  clusters: [{ name: "hub" }, { name: "prod", aliases: ["eks-1"] }],
  webhooks: [
    { name: "argo", type: "argocd", secret: "${HOOK_SECRET}" },
    { name: "canaries", type: "rollouts", cluster: "prod", secret: "${HOOK_SECRET}" },
  ],
};

let cwd;
let lamp;
let manifest;
let argo;

async function print(sender) {
  const { code, stdout, stderr } = await runCommand(["manifest", sender, "--url", lamp.url], { cwd });
  expect(code, stderr).toBe(0);
  return stdout;
}

beforeAll(async () => {
  cwd = await mkdtemp(join(tmpdir(), "fleetlamp-"));
  await writeFile(join(cwd, "fleetlamp.yaml"), stringify(config));
  lamp = await startWithJournalSql({ config, variables: { HOOK_SECRET: SECRET } });
  manifest = await print("argocd");
  argo = await startArgoNotifications(manifest, SECRET);
});
afterAll(() => Promise.all([lamp?.close(), argo?.stop(), rm(cwd, { recursive: true })]));

async function start(text, token = SECRET) {
  const engine = await startArgoNotifications(text, token);
  onTestFinished(engine.stop);
  return engine;
}

function withTemplate(template) {
  const configMap = parse(manifest);
  configMap.data["template.fleetlamp"] = stringify({ webhook: { fleetlamp: template } });
  return stringify(configMap);
}

const listed = async (name) => (await lamp.get(`/api/deployments?application=${name}`)).items;
const report = async () => (await lamp.get("/api/webhooks")).items.find(({ name }) => name === "argo");
const app = (name, sync) =>
  application(name, { destination: { name: "eks-1" }, syncs: [{ revisions: ["abc"], startedAt: t(0), ...sync }] });

test("the start and the end of a sync are listed as one deployment", async () => {
  await argo.notify(app("shop"));
  expect(await listed("shop")).toMatchObject([{ cluster: "prod", phase: "running" }]);
  await argo.notify(app("shop", { finishedAt: t(42), username: "release-bot" }));
  expect(await listed("shop")).toMatchObject([
    { phase: "succeeded", revisions: ["abc"], startedAt: iso(t(0)), durationSeconds: 42, actor: "release-bot" },
  ]);
});

test("a multi-source application keeps its revisions, and a message its quotes and newlines", async () => {
  const message = 'Job "migrate" failed:\n\texit 1 <b>&</b> \\ {{ .secrets }} é';
  await argo.notify(
    app("payments", { revisions: ["1.2.3", "abc", "def"], finishedAt: t(5), phase: "Failed", message }),
  );
  expect(await listed("payments")).toMatchObject([{ phase: "failed", revisions: ["1.2.3", "abc", "def"], message }]);
});

test("the template leaves Helm values and a repository's credentials in the cluster", async () => {
  const body = app("private", { finishedAt: t(5) });
  Object.assign(body.spec.source, {
    repoURL: "https://u:HIDDEN@git.example.com/x.git?token=HIDDEN",
    helm: { values: "key: HIDDEN" },
  });
  const rendered = await argo.render(body);
  expect(rendered).toContain('"https://git.example.com/x.git"');
  expect(rendered).not.toContain("HIDDEN");
});

test.each([
  [undefined, [false], [false, false]],
  ["Running", [true], [false, false]],
  ["Succeeded", [false], [true, true]],
  ["Error", [false], [true, true]],
])("the phase %s fires its own trigger", async (phase, started, finished) => {
  const object = phase ? app("any", { phase }) : { ...app("any"), status: undefined };
  expect(await argo.conditions("fleetlamp-started", object)).toEqual(started);
  expect(await argo.conditions("fleetlamp-finished", object)).toEqual(finished);
});

test("a template without a method shows up as the webhook's last refusal", async () => {
  await (await start(withTemplate({ body: "{{toJson .app}}" }))).notify(app("lost"));
  expect((await report()).lastRefusal).toMatchObject({ status: 405, error: expect.stringContaining("method: POST") });
});

test("the Rollouts template and triggers run on the same engine", async () => {
  // The argocd program calls its object `app`, and wants it to be an Application.
  const engine = await start((await print("rollouts")).replace(/\brollout(?=\.(metadata|status)| \}\})/g, "app"));
  const aborted = canary("promo", {
    revision: 7,
    state: "aborted",
    startedAt: t(0),
    changedAt: t(90),
    image: "promo:7",
  });
  const object = { ...aborted, kind: "Application" };
  expect(await engine.conditions("fleetlamp", object)).toEqual([false, false, false, true, false]);
  await engine.notify(object);
  expect(await listed("promo")).toMatchObject([
    { source: "rollouts", cluster: "prod", phase: "aborted", images: ["promo:7"], durationSeconds: 90 },
  ]);
});

describeOutside("Argo CD's own sample Applications", (path) => {
  test("give the same deployments through our template as whole, and none of their settings is stored", async () => {
    const samples = readdirSync(path("argo-applications"))
      .map((file) => ({ file, object: JSON.parse(readFileSync(path("argo-applications", file), "utf8")) }))
      .filter(({ object }) => object.metadata)
      .map(({ file, object }) => ({ ...object, metadata: { ...object.metadata, name: file.toLowerCase() } }));
    const found = async () => (await allDeployments(lamp.get)).filter((item) => item.application.endsWith(".json"));

    for (const sample of samples) await argo.notify(sample);
    const lean = await found();
    const synced = samples.filter(({ status }) => status?.operationState).map(({ metadata }) => metadata.name);
    expect(lean.map((item) => item.application).sort()).toEqual(synced.sort());
    expect(lean.find((item) => item.application.includes("multisource")).revisions).toHaveLength(3);

    const whole = await start(withTemplate({ method: "POST", body: "{{toJson .app}}" }));
    for (const sample of samples) await whole.notify(sample);
    expect((await report()).deliveries.filter(({ summary }) => summary.includes(".json"))).toHaveLength(synced.length);
    expect(await found()).toEqual(lean);
    expect(JSON.stringify(await lamp.sql("SELECT * FROM deployment_events"))).not.toMatch(/HELM_VALUES|runAsUser/);
  });
});
