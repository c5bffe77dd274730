import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { makeDeployment, makeNamespace, makeNode, makePod, makeWorkload } from "../../../cli/demo/objects.ts";
import { indexResources, listResources } from "../../../shared/resources/answers/list.ts";
import { OneNamespace, ResourcePage, ResourceQuery } from "../../../shared/resources/answers/model.ts";
import { listNamespaces, showNamespace } from "../../../shared/resources/answers/namespaces.ts";
import { manifestsOf, NOW, readingOf } from "../../support/resources.ts";

const argo = manifestsOf("argoproj.io/v1alpha1", "Application");
const grouping = manifestsOf("app.k8s.io/v1beta1", "Application");
const quota = (name, hard, used, scopes?) =>
  manifestsOf("v1", "ResourceQuota")({ hard, scopes }, { hard, used }, { name });
const inShop = { namespace: "shop", node: "n" };

const objects = [
  makeNode("n"),
  ...["shop", "shop-2", "empty"].map((name) => makeNamespace(name)),
  ...makeWorkload("web", { namespace: "shop", nodes: ["n"], replicas: 2 }),
  makeDeployment("cart", { namespace: "shop", available: 1 }),
  makeDeployment("idle", { namespace: "shop", replicas: 0 }),
  makeDeployment("web", { namespace: "shop-2" }),
  makePod("crashing", { ...inShop, waiting: "CrashLoopBackOff" }),
  makePod("done", { ...inShop, phase: "Succeeded" }),
  makePod("waiting", { namespace: "shop" }),
  { ...makePod("evicted", inShop), status: { phase: "Failed", reason: "Evicted" } },
  argo({}, { health: { status: "Degraded" } }),
  grouping({}, { state: "PartialRunning" }),
  quota("team", { cpu: "10", pods: "20" }, { cpu: "2", pods: "19" }),
  quota("tight", { cpu: "2500m" }, { cpu: "2" }),
  quota("scoped", { pods: "0" }, { pods: "0" }, ["BestEffort"]),
];

const list = (query, coverage?) => listResources(ResourceQuery.parse(query), readingOf(objects, coverage));
const names = (query) => list(query).items.map(({ ref }) => `${ref.group}/${ref.kind}/${ref.namespace}/${ref.name}`);
const failing = (code) => expect.objectContaining({ code });

describe("the list of resources", () => {
  test.each([
    [{ kind: "deployments", name: "web" }, ["apps/Deployment/shop-2/web", "apps/Deployment/shop/web"]],
    [{ kind: "DEPLOYMENT", namespace: "shop-2" }, ["apps/Deployment/shop-2/web"]],
    [{ kind: "Application" }, ["app.k8s.io/Application/shop/web", "argoproj.io/Application/shop/web"]],
    [{ kind: "Application", group: "argoproj.io" }, ["argoproj.io/Application/shop/web"]],
    [{ group: "", health: "Degraded" }, ["/Pod/shop/crashing", "/Pod/shop/evicted"]],
    [{ search: "OP/CAR", health: "", kind: "" }, ["apps/Deployment/shop/cart"]],
    [{ health: "Degraded", exclude: "pods, Application" }, []],
  ])("filters by %o", (query, expected) => {
    expect(names(query)).toEqual(expected);
  });

  test("pages of any size join up to the whole list, whatever the filter", () => {
    const filters = fc.constantFrom({}, { namespace: "shop" }, { health: "Healthy" }, { search: "e" });
    const property = fc.property(filters, fc.integer({ min: 1, max: 9 }), (filter, limit) => {
      const pages = [list({ ...filter, limit })];
      while (pages.at(-1).page.hasMore) pages.push(list({ ...filter, limit, cursor: pages.at(-1).page.nextCursor }));
      expect(pages.flatMap(({ items }) => items)).toEqual(ResourcePage.parse(list(filter)).items);
    });
    fc.assert(property, { seed: 5, numRuns: 25 });
  });

  test("a page reads no further than it must", () => {
    const reading = readingOf(objects);
    const scanned = [];
    const scan = (kind, from) => scanned.push(kind.kind) && reading.inventory.scan(kind, from);
    listResources({ limit: 3 }, { ...reading, inventory: { ...reading.inventory, scan } });
    expect(scanned).toContain("Deployment");
    expect(scanned).not.toContain("Pod");
  });

  test("the index has no details, and counts each kind whatever the filter", () => {
    const { items, kinds } = indexResources({ limit: 5000, name: "cart" }, readingOf(objects));
    expect(items).toEqual([{ ref: expect.anything(), health: "Progressing", message: expect.any(String) }]);
    expect(kinds).toContainEqual({ group: "", kind: "Pod", count: 6 });
  });

  test.each([
    ["denied", "upstream_denied"],
    ["error", "upstream_error"],
    ["syncing", "syncing"],
  ])("a kind that is %s is refused when asked for, and a gap among others", (state, code) => {
    expect(() => list({ kind: "Pod" }, { Pod: { state } })).toThrow(failing(code));
    expect(list({}, { Pod: { state } }).gaps).toMatchObject([{ kind: "Pod", state }]);
  });

  test("a kind that is not installed says so only when asked for", () => {
    expect(list({ kind: "Rollout" })).toMatchObject({ items: [], gaps: [{ kind: "Rollout", state: "absent" }] });
    expect(list({}).gaps).toEqual([]);
  });

  test("old records are served as stale, and malformed ones are counted", () => {
    const coverage = { Pod: { asOf: NOW - 600_000 }, Deployment: { asOf: NOW, skipped: 2 } };
    expect(list({ kind: "Pod" }, coverage)).toMatchObject({ stale: true, asOf: "2027-03-10T11:50:00.000Z" });
    expect(list({ kind: "Deployment" }, coverage)).toMatchObject({ stale: false, gaps: [{ state: "partial" }] });
  });

  test.each([{ kind: "Gizmo" }, { kind: "Lease" }, { kind: "Pod", group: "apps" }])(
    "%o is no kind to list",
    (query) => {
      expect(() => list(query)).toThrow(failing("invalid_request"));
    },
  );
});

describe("a namespace's overview", () => {
  const overview = (name, coverage?) => OneNamespace.parse(showNamespace(name, readingOf(objects, coverage)));

  test("counts what is in it, and nothing of its neighbours", () => {
    expect(overview("shop").spec).toMatchObject({
      application: { total: 2, running: 0, partialRunning: 1, failed: 1 },
      workload: { deployment: { ready: 1, pending: 1, stopped: 1 }, statefulset: { ready: 0 } },
      pod: {
        stats: { running: 2, pending: 1, error: 1, succeeded: 1, evicted: 1 },
        errors: [{ name: "crashing", status: "CrashLoopBackOff" }],
      },
    });
  });

  test("takes each resource's limit from the unscoped quota with the least room", () => {
    const { hard, used, quotas } = overview("shop").spec.resourceQuota;
    expect({ hard, used }).toEqual({ hard: { cpu: "2500m", pods: "20" }, used: { cpu: "2", pods: "19" } });
    expect(quotas).toHaveLength(3);
  });

  test("leaves out what was denied, rather than count it as none", () => {
    const { spec, gaps } = overview("shop", { Pod: { state: "denied" }, Deployment: { state: "denied" } });
    expect([spec.pod, spec.workload.deployment]).toEqual([undefined, undefined]);
    expect(gaps.map(({ kind }) => kind)).toEqual(["Pod", "Deployment"]);
  });

  test("is 404 for a namespace that does not exist, but 403 if namespaces are denied", () => {
    expect(() => overview("nowhere")).toThrow(failing("not_found"));
    expect(() => overview("shop", { Namespace: { state: "denied" } })).toThrow(failing("upstream_denied"));
  });

  test("comes in pages, by name", () => {
    const { items, page } = listNamespaces({ limit: 2 }, readingOf(objects));
    expect([items.map(({ name }) => name), page.hasMore]).toEqual([["empty", "shop"], true]);
  });
});
