import { expect, test } from "vitest";
import { customKind } from "../../../shared/resources/custom.ts";
import { conditions, detailOf, manifestsOf, verdictOf } from "../../support/resources.ts";

const claim = manifestsOf("v1", "PersistentVolumeClaim");
const dataVolume = manifestsOf("cdi.kubevirt.io/v1beta1", "DataVolume");
const quota = manifestsOf("v1", "ResourceQuota");
const vela = manifestsOf("core.oam.dev/v1beta1", "Application");
const revision = manifestsOf("core.oam.dev/v1beta1", "ApplicationRevision");
const trait = manifestsOf("core.oam.dev/v1beta1", "TraitDefinition");
const grouping = manifestsOf("app.k8s.io/v1beta1", "Application");
const build = manifestsOf("build.alauda.io/v1alpha1", "Build");
const buildRun = manifestsOf("build.alauda.io/v1alpha1", "BuildRun");
const chartRepo = manifestsOf("app.alauda.io/v1beta1", "ChartRepo");
const clusterModule = manifestsOf("cluster.alauda.io/v1alpha1", "ClusterModule");
const bucket = manifestsOf("cosi.alauda.io/v1alpha1", "AlaudaBucketRequest");
const access = manifestsOf("objectstorage.k8s.io/v1alpha1", "BucketAccessRequest");
const widget = manifestsOf("example.com/v1", "Widget");

test.each([
  ["a bound claim", claim({}, { phase: "Bound" }), "Healthy"],
  ["a pending claim", claim({}, { phase: "Pending" }), "Progressing"],
  ["a lost claim", claim({}, { phase: "Lost" }), "Degraded"],
  ["a claim with no phase", claim(), "Unknown"],
  ["a claim in a phase named like a built-in", claim({}, { phase: "constructor" }), "Unknown"],
  [
    "an imported DataVolume",
    dataVolume({}, { phase: "Succeeded", ...conditions("Running=False/Completed") }),
    "Healthy",
  ],
  ["a paused DataVolume", dataVolume({}, { phase: "Paused" }), "Suspended"],
  ["a DataVolume in the Unknown phase", dataVolume({}, { phase: "Unknown" }), "Degraded"],
  [
    "a DataVolume whose importer fails",
    dataVolume({}, { phase: "ImportInProgress", ...conditions("Running=False/Error") }),
    "Degraded",
  ],
  ["a DataVolume that waits", dataVolume({}, { phase: "WaitForFirstConsumer" }), "Progressing"],
  ["a running KubeVela Application", vela({}, { status: "running", observedGeneration: 2 }), "Healthy"],
  ["one running before its last edit", vela({}, { status: "running", observedGeneration: 1 }), "Progressing"],
  ["one running with a sick component", vela({}, { status: "running", services: [{ healthy: false }] }), "Degraded"],
  ["one whose workflow failed", vela({}, { status: "workflowFailed" }), "Degraded"],
  ["one whose workflow waits", vela({}, { status: "workflowSuspending" }), "Suspended"],
  ["one being rendered", vela({}, { status: "rendering", services: [{ healthy: false }] }), "Progressing"],
  ["a revision that succeeded", revision({}, { succeeded: true, workflow: { finished: true } }), "Healthy"],
  ["a revision that did not", revision({}, { succeeded: false, workflow: { finished: true } }), "Degraded"],
  ["a definition", trait({}, { configMapRef: "schema" }), "Healthy"],
  ["a definition that does not compile", trait({}, conditions("Synced=False")), "Degraded"],
  ["a running app.k8s.io Application", grouping({}, { state: "Running" }), "Healthy"],
  ["one partly running", grouping({}, { state: "PartialRunning" }), "Degraded"],
  ["one stopped", grouping({}, { state: "Stopped" }), "Suspended"],
  ["one whose assembly failed", grouping({ assemblyPhase: "Failed" }, { state: "Running" }), "Degraded"],
  ["one with conditions instead of a state", grouping({}, conditions("Ready=True")), "Healthy"],
  ["one with no controller", grouping(), "Unknown"],
  ["a ready Build", build({}, { ready: true }), "Healthy"],
  ["a refused Build", build({}, { ready: false, ...conditions("Registered=False") }), "Degraded"],
  ["a BuildRun under way", buildRun({}, conditions("Succeeded=Unknown/Running")), "Progressing"],
  ["a BuildRun that succeeded", buildRun({}, conditions("Succeeded=True")), "Healthy"],
  ["a BuildRun that failed", buildRun({}, conditions("Succeeded=False/Failed")), "Degraded"],
  ["a BuildRun that was cancelled", buildRun({}, conditions("Succeeded=False/BuildRunCanceled")), "Suspended"],
  ["a synced ChartRepo", chartRepo({}, { phase: "Synced" }), "Healthy"],
  ["a failed ChartRepo", chartRepo({}, { phase: "Failed" }), "Degraded"],
  [
    "a deployed ClusterModule",
    clusterModule({}, { base: { deployStatus: "Completed", runningStatus: "Healthy" } }),
    "Healthy",
  ],
  [
    "an abnormal ClusterModule",
    clusterModule({}, { base: { deployStatus: "Completed", runningStatus: "Abnormal" } }),
    "Degraded",
  ],
  ["a ClusterModule with no status", clusterModule(), "Unknown"],
  ["an available bucket", bucket({}, { phase: "Available" }), "Healthy"],
  ["a pending bucket", bucket({}, { phase: "Pending" }), "Progressing"],
  ["granted access", access({}, { accessGranted: true }), "Healthy"],
  ["access not yet granted", access(), "Progressing"],
  ["a ready custom resource", widget({}, { observedGeneration: 2, ...conditions("Ready=True") }), "Healthy"],
  ["one that is available", widget({}, conditions("Available=True")), "Healthy"],
  ["one that is not ready", widget({}, conditions("Available=True", "Ready=False")), "Degraded"],
  ["one whose readiness is unknown", widget({}, conditions("Ready=Unknown")), "Progressing"],
  ["one ready before its last edit", widget({}, { observedGeneration: 1, ...conditions("Ready=True") }), "Progressing"],
  ["one whose condition predates its last edit", widget({}, conditions("Ready=True@1")), "Progressing"],
  ["one stalled, then reconciling", widget({}, conditions("Stalled=True", "Reconciling=True")), "Degraded"],
  ["one reconciling, then stalled", widget({}, conditions("Reconciling=True", "Stalled=True")), "Progressing"],
  [
    "one with a hash for a generation",
    widget({}, { observedGeneration: "abc", ...conditions("Ready=True") }),
    "Healthy",
  ],
  ["one with nothing to go on", widget(), "Unknown"],
  ["one whose status is a word", widget({}, "fine"), "Unknown"],
  ["one whose conditions are a map", widget({}, { conditions: { Ready: true } }), "Unknown"],
  [
    "one with nulls in a condition",
    widget({}, { conditions: [{ type: "Ready", status: "True", lastTransitionTime: null }] }),
    "Healthy",
  ],
])("%s", (_, object, health) => {
  expect(verdictOf(object).health).toBe(health);
});

test("a quota compares across units, and a ban is not used up", () => {
  const hard = { "requests.memory": "2Gi", pods: "10", "services.nodeports": "0", cpu: "4" };
  const object = quota(
    { hard },
    { hard, used: { "requests.memory": "1536Mi", pods: "10", "services.nodeports": "0" } },
  );
  expect(verdictOf(object)).toEqual({ health: "Degraded", message: "Used up: pods" });
  expect(detailOf(object).usage).toEqual([
    { resource: "cpu", hard: "4" },
    { resource: "pods", hard: "10", used: "10", ratio: 1 },
    { resource: "requests.memory", hard: "2Gi", used: "1536Mi", ratio: 0.75 },
    { resource: "services.nodeports", hard: "0", used: "0" },
  ]);
});

test.each(["resourcequotas", "count/resourcequotas"])("a quota that only fills %s with itself is healthy", (name) => {
  const hard = { [name]: "1", pods: "10" };
  expect(verdictOf(quota({ hard }, { hard, used: { [name]: "1", pods: "2" } })).health).toBe("Healthy");
});

test("a KubeVela Application joins its components, workflow and revisions", () => {
  const traits = [{ type: "scaler", properties: { replicas: 3 } }];
  const object = vela(
    {
      components: [{ name: "api", type: "webservice", properties: { image: "api:2", ports: "odd" }, traits }],
      workflow: {
        steps: [
          { name: "apply", type: "deploy" },
          { name: "approve", type: "suspend" },
        ],
      },
    },
    { services: [{ name: "api", healthy: true }], workflow: { steps: [{ name: "apply", phase: "succeeded" }] } },
  );
  const revisions = ["web-v9", "web-v10"].map((name) =>
    revision({}, {}, { name, labels: { "app.oam.dev/name": "web" } }),
  );
  expect(detailOf(object, revisions)).toMatchObject({
    components: [{ name: "api", properties: { image: "api:2" }, traits, instances: [{ healthy: true }] }],
    workflow: { steps: [{ type: "deploy", phase: "succeeded" }, { name: "approve" }] },
    revisions: [{ name: "web-v10" }, { name: "web-v9" }],
  });
});

test.each([
  ["Certificate", "certificates"],
  ["ImagePolicy", "imagepolicies"],
  ["Gateway", "gateways"],
  ["Prometheus", "prometheuses"],
])("the plural guessed for %s is %s", (kind, plural) => {
  expect(customKind({ group: "example.com", kind }).plural).toBe(plural);
});
