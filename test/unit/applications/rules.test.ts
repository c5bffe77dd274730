import fc from "fast-check";
import { expect, test } from "vitest";
import { application, makeKustomization } from "../../../cli/demo/gitops-objects.ts";
import { makeDeployment, makeWorkload } from "../../../cli/demo/objects.ts";
import { changesBetween } from "../../../functions/collector/changes.ts";
import { landingIn, selectClusters } from "../../../shared/applications/landing.ts";
import { describeApplication } from "../../../shared/applications/overview.ts";
import { linksAffectedBy, stateChangesOf } from "../../../shared/applications/updates.ts";
import { landingWhenExpired } from "../../../shared/applications/verify.ts";
import { workloadStatesOf } from "../../../shared/applications/workloads.ts";
import { isRevision, revisionsOfImage } from "../../../shared/deployments/revisions.ts";
import { HOUR } from "../../../shared/lib/time.ts";
import { cluster, Fleet } from "../../support/fleet.ts";
import { inventoryOf } from "../../support/inventory.ts";

const COMMIT = "4f2a9c1d0b6e4f2a9c1d0b6e4f2a9c1d0b6e4f2a";

test.each([
  ["main-4f2a9c1", COMMIT, true],
  [`main@sha1:${COMMIT}`, "4F2A9C1", true],
  [`main@sha1:${COMMIT}`, "main", false],
  [COMMIT, "4f2a9c", false],
  [COMMIT, "9c1d0b6", false],
  ["1.2.30", "1.2.3", false],
  ["202701091200", "20270109", false],
  ["1.2.3@sha256:abc", "1.2.3", true],
])("%s is the revision %s: %s", (known, wanted, expected) => expect(isRevision(known, wanted)).toBe(expected));

test.each([
  ["registry.example.com:5000/shop", ["latest"]],
  ["registry.example.com:5000/shop:1.2@sha256:abc", ["1.2", "sha256:abc"]],
])("the image %s has the revisions %j", (image, revisions) => expect(revisionsOfImage(image)).toEqual(revisions));

const running = (tag) => makeWorkload("shop", { image: `shop:${tag}`, nodes: ["node"] });
const statesOf = (objects) => [...workloadStatesOf(inventoryOf(objects))].map((each) => ({ ...each, managers: [] }));
const readsOf = ({ config, reports, now }) => ({ config, reports, now, isCaughtUp: () => true });

test.each([
  ["read just now", (fleet) => fleet.see(running("2")), "landed"],
  ["stale", (fleet) => fleet.see(running("2")).wait(HOUR), "unknown"],
  ["denied its pods", (fleet) => fleet.see(running("2"), { coverage: { Pod: { state: "denied" } } }), "unknown"],
  ["never read", (fleet) => fleet, "unknown"],
])("in a cluster that is %s, a complete rollout is", (_, prepare, state) => {
  const question = { cluster: "prod", workloads: statesOf(running("2")), revisions: ["2"] };
  expect(landingIn(question, readsOf(prepare(new Fleet()))).state).toBe(state);
});

test("a new spec that its controller has not seen has not landed, whatever the old status says", () => {
  const deployment = makeDeployment("shop");
  const changed = { ...deployment, metadata: { ...deployment.metadata, generation: 2 } };
  expect(statesOf([changed])).toMatchObject([{ state: "pending" }]);
});

test("the cluster with the lower version is behind", () => {
  const fleet = new Fleet({ clusters: [cluster("eu"), cluster("us")] });
  const byCluster = new Map(Object.entries({ eu: statesOf(running("1.9.0")), us: statesOf(running("1.10.0")) }));
  const { clusters } = describeApplication("shop", byCluster, readsOf(fleet));
  expect(clusters.map(({ behind }) => behind)).toEqual([true, undefined]);
});

test("a success that is still pending when checking ends has failed, but a paused canary has not", () => {
  const stateAfter = (phase) => landingWhenExpired({ state: "pending", reason: "", heardAt: 0 }, { phase }, 1).state;
  expect(["succeeded", "paused"].map(stateAfter)).toEqual(["failed", "pending"]);
});

test("labels must all match, and names any", () => {
  const clusters = ["eu", "us", "ap"].map((name) => ({ name, labels: { env: "prod", region: name } }));
  expect(selectClusters("env=prod, region = us", clusters)).toEqual(["us"]);
  expect(selectClusters("eu,ap", clusters)).toEqual(["eu", "ap"]);
  expect(() => selectClusters("env!=dev", clusters)).toThrow("neither a label");
});

test("a first read is sent in parts, and after it only what changed", () => {
  const all = Array.from({ length: 1200 }, (_, index) => makeDeployment(`app-${index}`));
  const digests = {};
  const send = (objects, base?, coverage?) => [
    ...stateChangesOf({ inventory: inventoryOf(objects, coverage), cluster: "prod", clusters: [] }, base, digests),
  ];
  const [first, second] = send(all);
  expect(first).toMatchObject({ complete: false, workloads: { length: 1000 } });
  expect(second).toMatchObject({ complete: true, base: first.version, workloads: { length: 200 } });

  expect(send(all, second.version, { Deployment: { state: "denied" } })).toMatchObject([{ removed: [] }]);
  expect(send([...all.slice(2), makeDeployment("app-1", { image: "app:2" })], second.version)).toMatchObject([
    { workloads: [{ images: ["app:2"] }], removed: ["Deployment/default/app-0"] },
  ]);
});

test("looking only at what changed gives the states that looking at everything does", () => {
  const labels = { "kustomize.toolkit.fluxcd.io/name": "apps", "kustomize.toolkit.fluxcd.io/namespace": "flux-system" };
  const objectsOf = (name, { tag, ready, isFlux }) => [
    ...makeWorkload(name, { image: `app:${tag}`, available: 0, replicas: 2, labels: isFlux ? labels : {} }).slice(0, 2),
    ...makeWorkload(name, { image: `app:${tag}`, available: ready, replicas: 2, nodes: ["node"] }).slice(2),
    application(name, { resources: [{ group: "apps", kind: "Deployment", namespace: "default", name }] }),
  ];
  const app = fc.record({ tag: fc.nat(1), ready: fc.nat(2), isFlux: fc.boolean(), lacks: fc.subarray([0, 1, 2, 4]) });
  const inventories = fc
    .array(app, { maxLength: 3 })
    .map((apps) =>
      inventoryOf([
        makeKustomization("apps", { revision: "one", reconciledAt: 0 }),
        ...apps.flatMap((each, at) => objectsOf(`app-${at}`, each).filter((_, index) => !each.lacks.includes(index))),
      ]),
    );
  const digestsAfter = (inventory, digests, only?) => {
    Array.from(stateChangesOf({ inventory, cluster: "prod", clusters: [], only }, undefined, digests));
    return digests;
  };
  const property = fc.property(inventories, inventories, (before, after) => {
    const only = linksAffectedBy({ of: (kind) => changesBetween(before.list(kind), after.list(kind)) }, after);
    expect(digestsAfter(after, digestsAfter(before, {}), only)).toEqual(digestsAfter(after, {}));
  });
  fc.assert(property, { seed: 20_270_109, numRuns: 150 });
});
