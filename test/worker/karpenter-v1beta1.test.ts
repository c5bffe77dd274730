import { afterEach, beforeEach, expect, test } from "vitest";
import { step } from "../../cli/demo/capacity/karpenter-objects.ts";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { ownerMetadata } from "../../cli/demo/objects.ts";
import { startFleetlamp } from "../support/fleetlamp.ts";

const NOW = Date.now();
const CLASS = { group: "karpenter.k8s.aws", kind: "EC2NodeClass" };

const beta = (group, kind, name, body, owner?) => ({
  apiVersion: `${group}/v1beta1`,
  kind,
  metadata: ownerMetadata(kind, name, { owner, createdAt: NOW }),
  ...body,
});

/** As Karpenter's guides of the time wrote them: the class by name alone, and limits as numbers. */
const pool = (name, className) =>
  beta("karpenter.sh", "NodePool", name, {
    spec: {
      limits: { cpu: 1000 },
      disruption: { consolidationPolicy: "WhenUnderutilized", expireAfter: "720h" },
      template: { spec: { nodeClassRef: { name: className } } },
    },
    status: { resources: { cpu: "4" } },
  });
const general = pool("general", "default");

const claim = (name, ...conditions) =>
  beta("karpenter.sh", "NodeClaim", name, { status: { conditions, capacity: { cpu: "2" } } }, general);
const booting = claim("booting", step("Launched", "True", NOW), step("Registered", "False", NOW, "NodeNotFound"));

let cluster;
let lamp;
const capacity = (path) =>
  lamp.call("GET", `/api/clusters/old/capacity${path}`, undefined, { headers: { "Cache-Control": "no-cache" } });

beforeEach(async () => {
  cluster = await startFakeCluster();
  cluster.apply(beta(CLASS.group, CLASS.kind, "default", {}), general, pool("lost", "missing"));
  cluster.apply(booting, claim("refused", step("Launched", "False", NOW, "LaunchFailed")));
  lamp = await startFleetlamp({ config: { clusters: [{ name: "old", url: cluster.url }] } });
  await lamp.refresh("old");
});
afterEach(() => Promise.all([lamp?.close(), cluster?.close()]));

test("a pool is read in its older shape, with its class's group and kind filled in", async () => {
  const { provider, pool } = await capacity("/pools/general");
  expect(provider.apiVersionsByKind["karpenter.sh/NodePool"]).toEqual(["v1beta1"]);
  expect(pool).toMatchObject({
    resource: { apiVersion: "karpenter.sh/v1beta1" },
    configuration: { expireAfter: "720h" },
    nodeClass: { reference: { ...CLASS, name: "default" }, resource: { apiVersion: "karpenter.k8s.aws/v1beta1" } },
    ledger: { configuredLimit: { resources: { cpu: "1k" } }, limitHeadroom: { resources: { cpu: "996" } } },
  });
  expect(pool).not.toHaveProperty("ready");
});

test("a missing class is named with its kind", async () => {
  expect((await capacity("/pools/lost")).pool.issues).toMatchObject([
    { reason: "NodeClassNotFound", message: "EC2NodeClass missing does not exist" },
  ]);
});

test("False is progress unless its reason names a failure", async () => {
  const { summary } = await capacity("");
  expect(summary.claimStages).toMatchObject({ total: 2, launched: 1, failed: 1 });
  expect(summary.scheduling.inFlightCapacity.resources).toEqual({ cpu: "2" });
});

test("a claim's provisioning is followed by watch", async () => {
  const episodes = async () => (await capacity("/activity?claim=booting")).items;
  expect(await episodes()).toMatchObject([{ type: "provision", state: "open" }]);
  cluster.apply(claim("booting", step("Ready", "True", NOW)));
  await lamp.refresh("old");
  expect(await episodes()).toMatchObject([{ type: "provision", state: "completed" }]);
});
