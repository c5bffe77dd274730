import Ajv from "ajv/dist/2020.js";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeDeployment, makeNamespace, makePod, makeWorkload } from "../../cli/demo/objects.ts";
import { NamespaceList, ResourceIndex, ResourcePage, Topology } from "../../shared/resources/answers/model.ts";
import { READ_TOKEN, startFleetlamp } from "../support/fleetlamp.ts";
import { conditions, manifestsOf } from "../support/resources.ts";

const C = "/api/clusters/prod";
const TEAMS = ["a", "a-b", "b"];
// Enough for several chunks of storage, whose edges fall inside namespaces.
const crowd = TEAMS.flatMap((team) =>
  Array.from({ length: 1200 }, (_, index) => makePod(`${team}-${index}`, { namespace: team, node: "n" })),
);

const rollout = manifestsOf("argoproj.io/v1alpha1", "Rollout", { replicas: 4, strategy: { canary: {} } });
const widget = manifestsOf("example.com/v1", "Widget");
const application = manifestsOf("argoproj.io/v1alpha1", "Application", { destination: { name: "eks-1" } });

let cluster;
let lamp;

beforeAll(async () => {
  cluster = await startFakeCluster();
  cluster.apply(
    [...TEAMS, "shop"].map((name) => makeNamespace(name)),
    crowd,
    makeWorkload("web", { namespace: "shop", nodes: ["n"], replicas: 2 }),
    rollout({}, { phase: "Degraded", abort: true, availableReplicas: 4, observedGeneration: "2" }),
    widget({}, conditions("Ready=False/Jammed")),
    application({}, { resources: [{ group: "apps", kind: "Deployment", namespace: "shop", name: "web" }] }),
  );
  lamp = await startFleetlamp({
    config: {
      clusters: [{ name: "prod", url: cluster.url, token: "cluster-token", aliases: ["eks-1"] }],
      components: [
        { name: "Canary", targets: [{ kind: "Rollout", namespace: "shop", name: "web" }] },
        { name: "Widget", targets: [{ group: "example.com", kind: "Widget", namespace: "shop", name: "web" }] },
      ],
    },
  });
  await lamp.refresh("prod");
});
afterAll(() => Promise.all([lamp?.close(), cluster.close()]));

test("an aborted canary whose stable pods serve is Degraded, and operational in public", async () => {
  const { items } = ResourcePage.parse(await lamp.get(`${C}/resources?kind=rollouts`));
  expect(items).toMatchObject([{ health: "Degraded", detail: { aborted: true, setWeight: 0 } }]);
  expect(await lamp.statusOf("canary")).toBe("operational");
});

test("a custom resource that a target names is listed, and decides its component", async () => {
  expect((await lamp.get(`${C}/resources?group=example.com`)).items).toMatchObject([
    { health: "Degraded", message: "Jammed" },
  ]);
  expect(await lamp.statusOf("widget")).toBe("degraded_performance");
});

test("pages that cross storage chunks neither skip nor repeat", async () => {
  const names = [];
  for (let cursor = ""; cursor !== undefined; ) {
    const { items, page } = ResourceIndex.parse(
      await lamp.get(`${C}/resources/index?kind=Pod&limit=333&cursor=${cursor}`),
    );
    names.push(...items.map(({ ref }) => `${ref.namespace}/${ref.name}`));
    cursor = page.nextCursor;
  }
  const expected = cluster.list("", "Pod").map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
  expect(names).toEqual(expected.sort());
});

test("each namespace counts its own pods", async () => {
  const { items, stale, gaps } = NamespaceList.parse(await lamp.get(`${C}/namespaces`));
  const running = Object.fromEntries(items.map(({ name, spec }) => [name, spec.pod.stats.running]));
  expect(running).toEqual({ a: 1200, "a-b": 1200, b: 1200, "kube-system": 0, shop: 2 });
  expect([stale, gaps]).toEqual([false, []]);
  expect((await lamp.get(`${C}/namespaces/shop`)).spec.workload.deployment).toEqual({
    ready: 1,
    pending: 0,
    stopped: 0,
  });
});

test("an Application that names this cluster by an alias leads down to its pods", async () => {
  const { spec } = Topology.parse(await lamp.get(`${C}/topology?kind=Application&namespace=shop&name=web`));
  expect(spec.resources.map(({ ref }) => ref.kind)).toEqual(["Deployment", "ReplicaSet", "Pod", "Pod"]);
});

test("the OpenAPI document has the models of the details", async () => {
  const { schemas } = (await lamp.visit("/api/openapi.json")).components;
  expect(schemas.Resource.properties.detail.anyOf).toContainEqual({ $ref: "#/components/schemas/RolloutDetail" });
  expect(schemas.RolloutDetail.properties).toHaveProperty("actualWeight");
});

test("a detail that does not fit its kind's model is refused, by the model and by the OpenAPI document", async () => {
  const page = await lamp.get(`${C}/resources?kind=Deployment&name=web`);
  const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(
    await lamp.visit("/api/openapi.json"),
    "api",
  );
  const accepts = (item) => [
    ResourcePage.safeParse({ ...page, items: [item] }).success,
    ajv.validate("api#/components/schemas/Resource", item),
  ];
  const [item] = page.items;
  const wrong = { ...item, detail: { ...item.detail, replicas: 3 } };
  expect(accepts(item)).toEqual([true, true]);
  expect(accepts(wrong)).toEqual([false, false]);
  expect(accepts({ ...wrong, ref: { ...item.ref, kind: "Widget" } })).toEqual([true, true]);
});

test("a kind that is not installed is never asked for", () => {
  expect(cluster.requests.filter(({ path }) => /fluxcd|alauda|oam|gateway/.test(path))).toEqual([]);
});

test.each([
  [`${C}/resources?health=Fine`, 400, "health"],
  [`${C}/resources?kind=Gizmo`, 400, "Gizmo"],
  [`${C}/resources?limit=101`, 400, "limit"],
  [`${C}/resources?cursor=nonsense`, 400, "cursor"],
  [`${C}/topology?kind=Deployment`, 400, "name"],
  [`${C}/topology?kind=Deployment&name=web`, 404, "namespace"],
  [`${C}/namespaces/nowhere`, 404, "nowhere"],
  ["/api/clusters/nowhere/resources", 404, "nowhere"],
])("%s answers %i", async (path, expected, cause) => {
  const { status, json } = await lamp.request("GET", path, { token: READ_TOKEN });
  expect([status, json.error]).toEqual([expected, expect.stringContaining(cause)]);
});

test.each(["resources", "resources/index", "namespaces", "namespaces/shop", "topology"])(
  "%s needs a token",
  async (path) => {
    expect((await lamp.request("GET", `${C}/${path}`, { token: null })).status).toBe(401);
  },
);

/** Changes the shared cluster for one test. */
async function during(change, undo) {
  onTestFinished(() => {
    undo();
    return lamp.refresh("prod");
  });
  change();
  await lamp.refresh("prod");
}

test("a malformed object is counted, and its neighbours are served", async () => {
  const odd = { ...makeDeployment("odd"), spec: { replicas: "many" } };
  await during(
    () => cluster.apply(odd),
    () => cluster.remove(odd),
  );
  expect(await lamp.get(`${C}/resources?kind=Deployment`)).toMatchObject({
    items: [{ ref: { name: "web" } }],
    gaps: [{ kind: "Deployment", state: "partial" }],
  });
});

test("denied pods are a 403 when asked for, and a gap elsewhere", async () => {
  await during(
    () => cluster.deny("pods"),
    () => cluster.allow("pods"),
  );
  const { status, json } = await lamp.request("GET", `${C}/resources?kind=Pod`);
  expect([status, json.error_code]).toEqual([403, "upstream_denied"]);
  const { spec, gaps } = await lamp.get(`${C}/namespaces/shop`);
  expect(spec).not.toHaveProperty("pod");
  expect(gaps).toContainEqual(expect.objectContaining({ kind: "Pod", state: "denied" }));
});
