import { afterAll, beforeAll, expect, test } from "vitest";
import { application } from "../../../cli/demo/gitops-objects.ts";
import { HOUR, iso } from "../../../shared/lib/time.ts";
import { componentFor, direct, refuse, startClusterWithWeb, web, when } from "../../support/faults.ts";
import { eventually } from "../../support/fleetlamp.ts";
import { STALE_AFTER, startRigged } from "../../support/rig.ts";

const NAMES = ["rebuilt", "restored", "overtaken", "stopped", "crd", "frozen"];
const WIDGET = { group: "example.com", kind: "Widget", namespace: "default", name: "w" };

const HUB_APP = {
  name: "managed",
  targets: [{ cluster: "crd", group: "argoproj.io", kind: "Application", namespace: "argocd", name: "shop" }],
};

const widget = {
  apiVersion: "example.com/v1",
  kind: "Widget",
  metadata: { name: "w", namespace: "default" },
  status: { conditions: [{ type: "Ready", status: "True" }] },
};
const lease = (renewedAt) => ({
  apiVersion: "coordination.k8s.io/v1",
  kind: "Lease",
  metadata: { name: "kube-controller-manager", namespace: "kube-system" },
  spec: { renewTime: iso(renewedAt), leaseDurationSeconds: 15 },
});

const clusters = {};
const seen = Object.fromEntries(NAMES.map((name) => [name, []]));
let lamp;

async function note() {
  for (const { id, status } of (await lamp.get("/api/components")).items) seen[id]?.push(status);
}

/** Takes a cluster's revision past any cursor that was given out, with writes to a kind that is not watched. */
function overtake(cluster) {
  const metadata = { name: "noise", namespace: "default" };
  for (let write = 0; write < 1100; write++) cluster.apply({ apiVersion: "v1", kind: "Secret", metadata, write });
}

/** Its revisions begin again, and it keeps its identity. */
function restore(cluster) {
  const namespaces = cluster.list("", "Namespace");
  cluster.rebuild();
  cluster.apply(...namespaces, web(0));
}

beforeAll(async () => {
  for (const name of NAMES) clusters[name] = await startClusterWithWeb();
  const { rebuilt, restored, overtaken, stopped, crd, frozen } = clusters;
  crd.apply(widget);
  frozen.apply(lease(Date.now() - HOUR));
  lamp = await startRigged({
    config: {
      clusters: NAMES.map((name) => direct(name, clusters[name])),
      components: [
        HUB_APP,
        ...NAMES.map((name) => componentFor(name, name === "crd" && { targets: [{ cluster: name, ...WIDGET }] })),
      ],
    },
  });
  await lamp.started();
  await note();

  rebuilt.rebuild();
  rebuilt.apply(web(0));
  overtake(rebuilt);
  restore(restored);
  restore(overtaken);
  overtake(overtaken);
  await stopped.stop();
  crd.unserve(WIDGET.group, WIDGET.kind);
  frozen.intercept(when(({ url }) => url.includes("/leases/"), refuse(500)));
  await lamp.round();
  await note();

  await lamp.round(STALE_AFTER);
  await note();

  await stopped.start();
  crd.apply(widget);
  frozen.intercept();
  frozen.apply(lease(Date.now() + 24 * HOUR));
  await lamp.round(HOUR);
  await note();
});
afterAll(() => Promise.all([lamp?.close(), ...Object.values(clusters).map(({ close }) => close())]));

test("a cluster rebuilt under the same URL is listed again, though it accepts the old cursors", () => {
  expect(seen.rebuilt).toEqual(["operational", "major_outage", "major_outage", "major_outage"]);
});

test("an etcd restore that leaves the cursor in the future is seen at once", () => {
  expect(seen.restored).toEqual(["operational", "major_outage", "major_outage", "major_outage"]);
});

test("an etcd restore whose revisions have passed the cursor is seen by the hourly list", () => {
  expect([seen.overtaken[0], seen.overtaken[3]]).toEqual(["operational", "major_outage"]);
});

test("a cluster that goes away turns unknown, and is read again when it returns", () => {
  expect(seen.stopped).toEqual(["operational", "operational", "unknown", "operational"]);
});

test("a CRD that is removed takes its objects with it, until it is installed again", () => {
  expect(seen.crd).toEqual(["operational", "major_outage", "major_outage", "operational"]);
});

test("a controller manager that had stopped is not taken to run because its Lease cannot be read", () => {
  expect(seen.frozen).toEqual(["unknown", "unknown", "unknown", "operational"]);
});

test("a workload that a hub newly places on another cluster is looked at without waiting for its next refresh", async () => {
  const resources = [{ group: "apps", kind: "Deployment", namespace: "default", name: "web" }];
  clusters.crd.apply(application("shop", { namespace: "argocd", destination: { name: "restored" }, resources }));
  await lamp.refresh("crd");
  await eventually(async () => expect(await lamp.statusOf("managed")).toBe("major_outage"));
});
