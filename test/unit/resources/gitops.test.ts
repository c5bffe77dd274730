import { expect, test } from "vitest";
import { conditions, detailOf, manifestsOf, read, verdictOf } from "../../support/resources.ts";

const application = manifestsOf("argoproj.io/v1alpha1", "Application", {
  destination: { name: "eu", namespace: "shop" },
});
const applicationSet = manifestsOf("argoproj.io/v1alpha1", "ApplicationSet");
const kustomization = manifestsOf("kustomize.toolkit.fluxcd.io/v1", "Kustomization");
const helmRelease = manifestsOf("helm.toolkit.fluxcd.io/v2", "HelmRelease");
const repository = manifestsOf("source.toolkit.fluxcd.io/v1", "HelmRepository");

test.each([
  [
    "an Application out of sync",
    application({}, { health: { status: "Healthy" }, sync: { status: "OutOfSync" } }),
    "Healthy",
  ],
  [
    "an Application whose last sync failed",
    application({}, { health: { status: "Healthy" }, operationState: { phase: "Failed" } }),
    "Healthy",
  ],
  ["an Application with nothing deployed", application({}, { health: { status: "Missing" } }), "Missing"],
  ["an Application never assessed", application(), "Unknown"],
  ["an Application with a new verdict", application({}, { health: { status: "Splendid" } }), "Unknown"],
  ["an ApplicationSet with no status", applicationSet(), "Progressing"],
  [
    "an ApplicationSet up to date",
    applicationSet({}, conditions("ErrorOccurred=False", "ResourcesUpToDate=True")),
    "Healthy",
  ],
  [
    "an ApplicationSet in error",
    applicationSet({}, conditions("ResourcesUpToDate=True", "ErrorOccurred=True")),
    "Degraded",
  ],
  [
    "an ApplicationSet behind",
    applicationSet({}, conditions("RolloutProgressing=True", "ResourcesUpToDate=False")),
    "Degraded",
  ],
  [
    "an ApplicationSet rolling out",
    applicationSet({}, conditions("ResourcesUpToDate=True", "RolloutProgressing=True")),
    "Progressing",
  ],
  ["a new Kustomization", kustomization({}, { observedGeneration: -1 }), "Progressing"],
  ["a ready Kustomization", kustomization({}, conditions("Ready=True@2")), "Healthy"],
  ["a Kustomization ready before its last edit", kustomization({}, conditions("Ready=True@1")), "Progressing"],
  [
    "a Kustomization that has only ever failed",
    kustomization({}, { observedGeneration: -1, ...conditions("Ready=False@2") }),
    "Degraded",
  ],
  ["a Kustomization that retries", kustomization({}, conditions("Reconciling=True", "Ready=False@2")), "Degraded"],
  ["a Kustomization at work", kustomization({}, conditions("Reconciling=True", "Ready=Unknown@2")), "Progressing"],
  ["a suspended Kustomization", kustomization({ suspend: true }, conditions("Ready=False@2")), "Suspended"],
  [
    "a HelmRelease whose tests passed",
    helmRelease({}, conditions("Ready=True", "Released=True", "TestSuccess=True")),
    "Healthy",
  ],
  [
    "a HelmRelease rolled back",
    helmRelease({}, conditions("Ready=False", "Released=True", "TestSuccess=True")),
    "Degraded",
  ],
  ["an OCI Helm repository", repository({ type: "oci" }), "Healthy"],
  ["a suspended OCI Helm repository", repository({ type: "oci", suspend: true }), "Suspended"],
  ["a source with its artifact", repository({}, conditions("Ready=True", "ArtifactInStorage=True")), "Healthy"],
  ["a source that lost its artifact", repository({}, conditions("Ready=True", "ArtifactInStorage=False")), "Degraded"],
  [
    "a source that keeps an old artifact",
    repository({}, conditions("Ready=False", "ArtifactInStorage=True")),
    "Degraded",
  ],
])("%s", (_, object, health) => {
  expect(verdictOf(object).health).toBe(health);
});

test("a degraded Application names the resource at fault", () => {
  const resources = [{ kind: "Deployment", name: "cart", health: { status: "Degraded", message: "timed out" } }];
  expect(verdictOf(application({}, { health: { status: "Degraded" }, resources })).message).toBe(
    "Deployment cart: timed out",
  );
});

test("one source and several read alike, and a history id may be text", () => {
  const [chart, values] = [{ chart: "web" }, { ref: "values" }];
  const history = [
    { id: "0", revision: "abc", source: chart },
    { id: 1, revisions: ["1.2.0", "def"], sources: [chart, values] },
  ];
  const detail = detailOf(
    application({ sources: [chart, values] }, { history, sync: { revisions: ["1.2.0", "def"] } }),
  );
  expect(detail).toMatchObject({ sources: [chart, values], sync: { revisions: ["1.2.0", "def"] } });
  expect(detail.history).toEqual([{ id: 0, revisions: ["abc"], sources: [chart] }, history[1]]);
});

test("an operation with no result yet shows the revision that was asked for", () => {
  const operationState = {
    phase: "Running",
    operation: { sync: { revision: "abc" }, initiatedBy: { automated: true } },
  };
  expect(detailOf(application({}, { operationState })).operation).toMatchObject({
    phase: "Running",
    revisions: ["abc"],
  });
});

test("an Application manages its workloads, but not hooks or what awaits pruning", () => {
  const resources = [
    { group: "apps", kind: "Deployment", name: "cart" },
    { group: "argoproj.io", kind: "Rollout", namespace: "pay", name: "cards" },
    { group: "apps", kind: "Deployment", name: "old", requiresPruning: true },
    { group: "apps", kind: "Deployment", name: "smoke", hook: true },
    { kind: "Service", name: "cart" },
  ];
  const { kind, record } = read(application({}, { resources }));
  expect(kind.manages(record)).toEqual({
    destination: { name: "eu" },
    workloads: [{ ...resources[0], namespace: "shop" }, resources[1]],
  });
});

test("an ApplicationSet shows its nested generators, its steps and its Applications", () => {
  const list = { list: { elements: [{ cluster: "eu" }, { cluster: "us" }] } };
  const set = applicationSet(
    {
      generators: [{ selector: {}, merge: { mergeKeys: ["cluster"], generators: [list, { clusters: {} }] } }],
      strategy: { type: "RollingSync", rollingSync: { steps: [{ maxUpdate: 1 }, { maxUpdate: "50%" }] } },
    },
    { applicationStatus: [{ application: "web-us", step: "2", status: "Waiting" }] },
  );
  const ownerReferences = [{ apiVersion: set.apiVersion, kind: set.kind, name: "web" }];
  const child = application({}, { health: { status: "Healthy" } }, { name: "web-us", ownerReferences });
  expect(detailOf(set, [child, application()])).toMatchObject({
    generators: [{ type: "merge", generators: [{ type: "list", elements: 2 }, { type: "clusters" }] }],
    steps: [
      { step: 1, applications: [] },
      { step: 2, maxUpdate: "50%", applications: ["web-us"] },
    ],
    applications: [{ name: "web-us", health: "Healthy" }],
  });
});

test("after a failed upgrade, a HelmRelease's applied revision is the one still deployed", () => {
  const history = [
    { chartVersion: "2.0.0", status: "failed" },
    { chartVersion: "1.9.0", status: "deployed" },
  ];
  expect(detailOf(helmRelease({}, { history, lastAttemptedRevision: "2.0.0" }))).toMatchObject({
    appliedRevision: "1.9.0",
    attemptedRevision: "2.0.0",
  });
});
