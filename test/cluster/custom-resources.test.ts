import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { kubeBridge } from "../../cli/bridge.ts";
import { application, canary, makeHelmRelease, makeKustomization } from "../../cli/demo/gitops-objects.ts";
import { condition, makeDeployment, makeNamespace } from "../../cli/demo/objects.ts";
import { loadKubeconfig } from "../../cli/kube/kubeconfig.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";
import { describeOutside } from "../support/outside.ts";
import { manifestsOf, NOW } from "../support/resources.ts";

const GATEWAY_API = "gateway.networking.k8s.io/v1";
const CUSTOM = [{ group: "example.com", kind: "Moose" }];
const inShop = { namespace: "shop" };
const web = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };

const holds = (type, value = true) => ({
  ...condition(type, value, "Test", ""),
  lastTransitionTime: "2027-03-10T12:00:00Z",
});
const observed = (...types) => ({ conditions: types.map((type) => ({ ...holds(type), observedGeneration: 1 })) });

/** A definition with no schema, for kinds whose real one is not among the outside data. */
const definition = (group, version, kind, plural, scope = "Namespaced") => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${plural}.${group}` },
  spec: {
    group,
    scope,
    names: { kind, plural },
    versions: [
      {
        name: version,
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
});

const CASES = [
  [
    application("web", {
      ...inShop,
      health: "Progressing",
      syncs: [{ revisions: ["abc"], startedAt: NOW, finishedAt: NOW }],
    }),
    "Progressing",
    {
      sync: { status: "Synced", revisions: ["abc"] },
      history: [{ id: 0 }],
      operation: { phase: "Succeeded" },
    },
  ],
  [
    manifestsOf("argoproj.io/v1alpha1", "ApplicationSet")(
      {
        generators: [{ list: { elements: [{ a: "b" }] } }],
        template: { metadata: {}, spec: { project: "default", destination: {} } },
      },
      { conditions: [holds("ErrorOccurred")] },
    ),
    "Degraded",
    { generators: [{ type: "list", elements: 1 }] },
  ],
  [
    makeKustomization("web", { ...inShop, revision: "main@sha1:abc", reconciledAt: NOW }),
    "Healthy",
    { appliedRevision: "main@sha1:abc" },
  ],
  [
    makeHelmRelease("web", { ...inShop, releases: [{ chartVersion: "2.0.0", deployedAt: NOW, failed: true }] }),
    "Degraded",
    { attemptedRevision: "2.0.0" },
  ],
  [
    manifestsOf(GATEWAY_API, "GatewayClass")({ controllerName: "example.com/gateway" }, undefined, {
      namespace: undefined,
    }),
    "Progressing",
    { controllerName: "example.com/gateway" },
  ],
  [
    manifestsOf(GATEWAY_API, "Gateway")(
      { gatewayClassName: "web", listeners: [{ name: "http", port: 80, protocol: "HTTP" }] },
      observed("Accepted", "Programmed"),
    ),
    "Healthy",
    { listeners: [{ allowedRoutes: { namespaces: { from: "Same" } } }], routes: [{ health: "Healthy" }] },
  ],
  [
    manifestsOf(GATEWAY_API, "HTTPRoute")(
      { parentRefs: [{ name: "web" }], rules: [{ backendRefs: [{ name: "web", port: 80 }] }] },
      { parents: [{ parentRef: { name: "web" }, controllerName: "example.com/gateway", ...observed("Accepted") }] },
    ),
    "Healthy",
    { parents: [{ accepted: true }], rules: [{ backendRefs: [{ kind: "Service", weight: 1 }] }] },
  ],
  [
    manifestsOf("autoscaling.k8s.io/v1", "VerticalPodAutoscaler")(
      { targetRef: web },
      {
        conditions: [holds("RecommendationProvided")],
        recommendation: { containerRecommendations: [{ containerName: "web", target: { cpu: "250m" } }] },
      },
    ),
    "Healthy",
    { recommendations: [{ requests: { cpu: "100m" }, ratio: { cpu: 2.5 } }] },
  ],
  [
    manifestsOf("core.oam.dev/v1beta1", "Application")(
      { components: [{ name: "api", type: "webservice", properties: { image: "api:1" } }] },
      { status: "workflowSuspending", observedGeneration: 1 },
    ),
    "Suspended",
    { components: [{ properties: { image: "api:1" } }] },
  ],
  [
    manifestsOf("autoscaling/v1", "HorizontalPodAutoscaler")(
      { scaleTargetRef: web, maxReplicas: 3, targetCPUUtilizationPercentage: 60 },
      { currentReplicas: 3, desiredReplicas: 3, currentCPUUtilizationPercentage: 90 },
    ),
    "Progressing",
    { metrics: [{ ratio: 1.5 }], pinnedAtMaximum: true, workload: { health: "Healthy" } },
  ],
];

describeOutside("custom resources on a real API server", (path) => {
  let plane;
  let lamp;

  beforeAll(async () => {
    plane = await startControlPlane();
    const files = [
      "application-crd",
      "applicationset-crd",
      "core.oam.dev_applications",
      "gateway.networking.k8s.io_gatewayclasses",
      "gateway.networking.k8s.io_gateways",
      "gateway.networking.k8s.io_httproutes",
      "helm.toolkit.fluxcd.io_helmreleases",
      "kustomize.toolkit.fluxcd.io_kustomizations",
      "vpa-v1-crd-gen",
    ];
    await plane.installCrds(files.map((name) => path("crds", `${name}.yaml`)));
    await plane.apply(
      makeNamespace("shop"),
      makeDeployment("web", inShop),
      CASES.map(([object]) => object),
    );
    lamp = await startFleetlamp({
      config: { clusters: [{ name: "real", context: plane.context }], resources: CUSTOM },
      bridge: kubeBridge(await loadKubeconfig(plane.kubeconfig), CUSTOM),
    });
    await lamp.refresh("real");
  });
  afterAll(() => Promise.all([lamp?.close(), plane?.stop()]));

  const list = (query) => lamp.get(`/api/clusters/real/resources?${query}`);
  const comesToShow = (query, expected) =>
    eventually(async () => {
      await lamp.refresh("real");
      expect(await list(query)).toMatchObject(expected);
    });

  test.each(CASES.map(([{ apiVersion, kind }, ...rest]) => [apiVersion.split("/")[0], kind, ...rest]))(
    "%s %s is %s",
    async (group, kind, health, detail) => {
      expect(await list(`group=${group}&kind=${kind}`)).toMatchObject({ items: [{ health, detail }], gaps: [] });
    },
  );

  test("a Gateway edited since its controller answered is progressing", async () => {
    const [{ metadata, ...gateway }] = CASES.find(([{ kind }]) => kind === "Gateway");
    const edited = `/apis/${GATEWAY_API}/namespaces/shop/gateways/edited`;
    await plane.apply({ ...gateway, metadata: { ...metadata, name: "edited" } });
    onTestFinished(() => plane.request("DELETE", edited).then(() => lamp.refresh("real")));
    await comesToShow("kind=Gateway&name=edited", { items: [{ health: "Healthy" }] });

    await plane.request("PATCH", edited, { spec: { gatewayClassName: "other" } });
    await comesToShow("kind=Gateway&name=edited", { items: [{ health: "Progressing" }] });
  });

  test("Rollouts are read once installed after start-up, and absent again once removed", async () => {
    expect(await list("kind=Rollout")).toMatchObject({ items: [], gaps: [{ state: "absent" }] });
    await plane.installCrds(path("crds", "rollout-crd.yaml"));
    await plane.apply(canary("web", { ...inShop, revision: 2, state: "paused", startedAt: NOW }));
    await comesToShow("kind=Rollout", {
      items: [{ health: "Suspended", detail: { step: "1/2", setWeight: 25 } }],
      gaps: [],
    });

    await plane.request("DELETE", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/rollouts.argoproj.io");
    await comesToShow("kind=Rollout", { items: [], gaps: [{ state: "absent" }] });
  });

  test("a kind is read at its own version when its group prefers another", async () => {
    const group = "source.toolkit.fluxcd.io";
    await plane.apply(
      definition(group, "v1", "GitRepository", "gitrepositories"),
      definition(group, "v1beta2", "Bucket", "buckets"),
    );
    await plane.customResourcesServed();
    await plane.apply(manifestsOf(`${group}/v1beta2`, "Bucket")({ suspend: true }));
    expect((await plane.request("GET", `/apis/${group}`)).preferredVersion.version).toBe("v1");
    await comesToShow("kind=Bucket", { items: [{ health: "Suspended" }] });
  });

  test("a configured kind takes its version, plural and scope from the cluster", async () => {
    await plane.apply(definition("example.com", "v3alpha1", "Moose", "moose", "Cluster"));
    const moose = manifestsOf("example.com/v3alpha1", "Moose")(
      {},
      { conditions: [holds("Ready")] },
      { namespace: undefined },
    );
    await plane.customResourcesServed();
    await plane.apply(moose);
    await comesToShow("kind=Moose", {
      items: [{ ref: { group: "example.com", kind: "Moose", name: "web" }, health: "Healthy" }],
    });
  });
});
