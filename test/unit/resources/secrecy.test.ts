import { expect, test } from "vitest";
import { redactLink, redactMessage, redactUrl } from "../../../shared/resources/redact.ts";
import { detailOf, manifestsOf, read, verdictOf } from "../../support/resources.ts";

const SECRET = "hunter2";
const url = `https://robot:${SECRET}@git.example.com/shop.git?token=${SECRET}`;
const env = [{ name: "PASSWORD", value: SECRET }];
const container = { name: "app", env, args: [SECRET], command: [SECRET] };
const template = { spec: { containers: [container] } };
const failure = { conditions: [{ type: "Ready", status: "False", message: `cannot clone '${url}'` }] };
const source = {
  repoURL: url,
  helm: { values: SECRET, valuesObject: { a: SECRET }, parameters: env, valueFiles: [url] },
  plugin: { env },
  directory: { jsonnet: { extVars: env } },
};
const sync = { source, sources: [source], manifests: [SECRET] };
const properties = {
  image: "app",
  env,
  values: { a: SECRET },
  cmd: [SECRET],
  configs: [{ name: "a", data: { a: SECRET } }],
};
const vela = {
  components: [{ properties, traits: [{ properties }, { properties: { env: { PASSWORD: SECRET } } }] }],
  policies: [{ properties }],
  workflow: { steps: [{ properties }] },
};
const build = { source: { git: { url } }, paramValues: env };
const helmError = [
  { type: "ComparisonError", message: `\`helm template . --set db.password=${SECRET} --include-crds\` failed` },
];

test.each([
  [
    "v1",
    "Pod",
    { containers: [container], initContainers: [container], ephemeralContainers: [container] },
    { phase: "Failed", containerStatuses: [{ state: { terminated: { exitCode: 1, message: SECRET } } }] },
  ],
  ["apps/v1", "Deployment", { template }],
  ["apps/v1", "StatefulSet", { template }],
  ["apps/v1", "DaemonSet", { template }],
  ["batch/v1", "Job", { template }],
  ["batch/v1", "CronJob", { jobTemplate: { spec: { template } } }],
  ["argoproj.io/v1alpha1", "Rollout", { template, strategy: { canary: { steps: [{ analysis: { args: env } }] } } }],
  [
    "argoproj.io/v1alpha1",
    "Application",
    { source },
    {
      conditions: helmError,
      history: [sync],
      sync: { comparedTo: sync },
      operationState: { operation: { sync }, syncResult: sync },
    },
  ],
  [
    "argoproj.io/v1alpha1",
    "ApplicationSet",
    {
      template: { spec: { source } },
      generators: [
        { matrix: { generators: [{ list: { elements: env } }, { git: { repoURL: url, values: { a: SECRET } } }] } },
      ],
    },
  ],
  ["kustomize.toolkit.fluxcd.io/v1", "Kustomization", { postBuild: { substitute: { a: SECRET } } }, failure],
  ["helm.toolkit.fluxcd.io/v2", "HelmRelease", { values: { a: SECRET } }, failure],
  ["source.toolkit.fluxcd.io/v1", "GitRepository", { url }, failure],
  ["core.oam.dev/v1beta1", "Application", vela],
  ["core.oam.dev/v1beta1", "ApplicationRevision", { application: { spec: vela } }],
  ["core.oam.dev/v1beta1", "ComponentDefinition", { schematic: { cue: { template: SECRET } } }],
  [
    "gateway.networking.k8s.io/v1",
    "HTTPRoute",
    { rules: [{ matches: [{ headers: env }], filters: [{ requestHeaderModifier: { set: env } }] }] },
  ],
  ["build.alauda.io/v1alpha1", "Build", build],
  ["build.alauda.io/v1alpha1", "BuildRun", build, { buildSpec: build }],
  ["app.alauda.io/v1beta1", "ChartRepo", { url, source: { url } }],
  ["cdi.kubevirt.io/v1beta1", "DataVolume", { source: { http: { url } } }, failure],
  ["example.com/v1", "Widget", { password: SECRET }, { password: SECRET, ...failure }],
])("no secret in a %s %s is stored or served", (apiVersion, kind, spec, status?) => {
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": SECRET };
  const object = manifestsOf(apiVersion, kind)(spec, status, { annotations });
  expect(JSON.stringify([read(object).record, verdictOf(object), detailOf(object)])).not.toContain(SECRET);
});

test.each([
  ["https://robot:p@ss/word@git.example.com/shop.git", "https://git.example.com/shop.git"],
  ["https://token@git.example.com/shop.git?private_token=1", "https://git.example.com/shop.git"],
  ["robot:p@ss/word@registry.example.com/charts", "registry.example.com/charts"],
  ["registry.example.com:5000/shop@v1", "registry.example.com:5000/shop@v1"],
  ["shop:v1@sha256:abc", "shop:v1@sha256:abc"],
  ["git@git.example.com:shop.git", "git@git.example.com:shop.git"],
  ["oci://registry.example.com/shop@sha256:abc", "oci://registry.example.com/shop@sha256:abc"],
])("the URL %s is kept as %s", (given, kept) => {
  expect(redactUrl(given)).toBe(kept);
});

test.each([
  ["pull robot:pw@registry.example.com:5000/shop failed", "pull registry.example.com:5000/shop failed"],
  ["`helm pull shop --password pw --token=t` failed", "`helm pull shop --password *** --token=***` failed"],
  ["user:ada@example.com may not read main@sha1:abc/x", "user:ada@example.com may not read main@sha1:abc/x"],
  ["no module https://example.com/shop@v1/x", "no module https://example.com/shop@v1/x"],
])("the message %s is kept as %s", (given, kept) => {
  expect(redactMessage(given)).toBe(kept);
});

test("a link keeps the parameters that name its run, and loses its credentials", () => {
  expect(redactLink("https://u:p@ci.example.com/run?buildId=7&private_token=1&planKey=A&sig=2#log")).toBe(
    "https://ci.example.com/run?buildId=7&planKey=A#log",
  );
});

test("a message keeps its sense without its secrets, and has a bound", () => {
  expect(redactMessage("`helm template . --set a=b c --set-string d=e` failed for https://u:p@host/x?y=z today")).toBe(
    "`helm template . --set a=*** --set-string d=***` failed for https://host/x today",
  );
  expect(redactMessage("x".repeat(40_000))).toHaveLength(1001);
});

test.each([
  `Invalid value: core.PodSpec{Env:[]core.EnvVar{core.EnvVar{Name:"PASSWORD", Value:"${SECRET}", ValueFrom:nil}}}`,
  `Invalid value: {"env":[{"name":"PASSWORD","value":"${SECRET}"}]}`,
  `Invalid value: ${JSON.stringify(JSON.stringify({ env }))}`,
  `Invalid value: map[env:[map[name:PASSWORD value:${SECRET}]]]`,
])("a refused object is quoted without its environment values: %s", (quoted) => {
  const message = `${quoted}: field is immutable`;
  expect(redactMessage(message)).toBe(message.replace(SECRET, "***"));
});
