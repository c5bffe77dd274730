import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import {
  eventOn,
  makeNodeClaim,
  makeNodeClass,
  makeNodePool,
  step,
} from "../../cli/demo/capacity/karpenter-objects.ts";
import { makeNode, makePod } from "../../cli/demo/objects.ts";
import { rbacManifest } from "../../cli/manifests/rbac.ts";
import { resolveConfig } from "../../shared/config/config.ts";
import { poolNode } from "../support/capacity.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { eventually } from "../support/fleetlamp.ts";
import { describeOutside } from "../support/outside.ts";
import { watchControlPlane } from "../support/real-fleetlamp.ts";

const CRDS = ["karpenter.sh_nodepools", "karpenter.sh_nodeclaims", "karpenter.k8s.aws_ec2nodeclasses"];
const API = "/apis/karpenter.sh/v1";
const DEFAULT = "/api/v1/namespaces/default";
const MACHINE = { cpu: "4", memory: "16Gi", pods: "110" };

describeOutside("Karpenter's own definitions, read with the role that Fleetlamp prints", (outsidePath) => {
  let plane;
  let kubeconfig;
  let lamp;
  let general;
  let createdAt;
  const episodes = async (query) => (await lamp.capacity(`/activity?${query}`)).items;
  const outline = (items) => items.map(({ type, state }) => `${type}/${state}`);
  const install = () => plane.installCrds(CRDS.map((name) => outsidePath("crds", `${name}.yaml`)));

  beforeAll(async () => {
    plane = await startControlPlane({ scheduler: true });
    const config = resolveConfig({}, () => undefined);
    await plane.kubectl(["apply", "--filename=-"], rbacManifest(config, {}));
    const token = await plane.kubectl(["--namespace=fleetlamp", "create", "token", "fleetlamp"]);
    kubeconfig = plane.kubeconfigFor(token.trim());
  });
  afterEach(() => lamp?.close());
  afterAll(() => plane?.stop());

  test("Karpenter is detected once it is installed, with a real zero of pools", async () => {
    await plane.kubectl(["delete", "customresourcedefinitions", "--all"]);
    await eventually(async () =>
      expect(JSON.stringify(await plane.request("GET", "/apis"))).not.toContain("karpenter"),
    );
    lamp = await watchControlPlane(plane, kubeconfig);
    expect((await lamp.capacity()).state).toBe("not_detected");
    await install();
    await eventually(async () =>
      expect(await lamp.capacity()).toMatchObject({
        state: "available",
        summary: { poolCount: 0, claimCount: 0 },
        provider: { nodeClassKinds: [{ kind: "EC2NodeClass", resource: "ec2nodeclasses", versions: ["v1"] }] },
        coverage: { autoscalerStatus: { reasonCode: "autoscaler_status_not_published" } },
      }),
    );
  });

  describe("with a pool that has a node and a claim in flight", () => {
    beforeAll(install);
    beforeEach(async () => {
      createdAt = Date.now();
      const manifest = makeNodePool("general", {
        limits: { cpu: 10, memory: "64Gi" },
        provisioned: { cpu: "8", memory: "32Gi" },
        requirements: [{ key: "karpenter.k8s.aws/instance-cpu", operator: "Gte", values: ["4"] }],
      });
      manifest.spec.disruption = undefined;
      [general] = await plane.apply(manifest, makeNodeClass("default"));
      await plane.apply(
        makeNodeClaim("general-a", general, { createdAt, reached: "Ready", node: "a", capacity: MACHINE }),
        makeNodeClaim("general-b", general, { createdAt, reached: "Launched", capacity: MACHINE }),
        poolNode("a", "general"),
        makePod("web", { node: "a", requests: { cpu: "3500m" } }),
      );
      lamp = await watchControlPlane(plane, kubeconfig);
      await lamp.capacity();
    });
    afterEach(() =>
      plane.clear(`${API}/nodeclaims`, `${API}/nodepools`, "/api/v1/nodes", `${DEFAULT}/pods`, `${DEFAULT}/events`),
    );

    test("a pool's ledger, with a node, a claim in flight and the definition's defaults", async () => {
      expect((await lamp.capacity("/pools/general")).pool).toMatchObject({
        ready: true,
        nodeClass: { ready: true, resource: { apiVersion: "karpenter.k8s.aws/v1" } },
        disruption: { consolidateAfter: "0s", budgets: [{ nodes: "10%" }] },
        claims: { total: 2, ready: 1, launched: 1 },
        ledger: {
          limitHeadroom: { resources: { cpu: "2", memory: "32Gi" } },
          inFlightCapacity: { resources: MACHINE },
          aggregateUnallocatedRequests: { resources: { cpu: "500m", pods: "109" } },
        },
        issues: [],
        facts: [{ code: "configured_limit_pressure" }],
      });
    });

    test("pods that the real scheduler refuses are judged against the pool", async () => {
      const wanting = {
        fits: { requests: { cpu: "1" } },
        "over-limit": { requests: { cpu: "3" } },
        "small-machine": { podSpec: { nodeSelector: { "karpenter.k8s.aws/instance-cpu": "2" } } },
        gated: { podSpec: { schedulingGates: [{ name: "example.com/quota" }] } },
      };
      await plane.apply(makeNode("tainted", { taints: [{ key: "dedicated", value: "db", effect: "NoSchedule" }] }));
      await plane.apply(
        Object.entries(wanting).map(([name, options]) => ({ ...makePod(name, options), status: undefined })),
      );
      await eventually(async () => {
        const { items } = await lamp.capacity("/demand");
        expect(Object.fromEntries(items.map((item) => [item.owner.name, item]))).toMatchObject({
          fits: {
            state: "awaiting_capacity",
            schedulerReasons: [
              { code: "InsufficientResource", message: "1 Insufficient cpu" },
              { code: "UntoleratedTaint" },
            ],
          },
          "over-limit": { state: "blocked", poolEvaluations: [{ evidence: [{ predicate: "configuredLimit" }] }] },
          "small-machine": {
            state: "blocked",
            poolEvaluations: [{ evidence: [{ predicate: "selectorRequirement" }] }],
          },
          gated: { state: "held" },
        });
      });
      expect((await lamp.capacity()).summary.pendingPodCount).toBe(3);
    });

    test("a claim that lives between two refreshes is seen, with the event that explains it", async () => {
      const [brief] = await plane.apply(makeNodeClaim("brief", general, { createdAt }));
      await plane.apply(
        eventOn(brief, "InsufficientCapacityError", { at: Date.now(), type: "Warning", message: "None left" }),
      );
      await plane.request("DELETE", `${API}/nodeclaims/brief`);
      const items = await episodes("claim=brief&pool=general");
      expect(outline(items)).toEqual(["termination/completed", "launch_failure/failed"]);
      expect(items[1].evidence.at(-1)).toMatchObject({ source: "k8s_event", rawMessage: "None left" });
    });

    test("a claim that fails to register and then recovers is one episode", async () => {
      const failure = { reason: "MultipleNodesFound", message: "Two nodes have its provider id" };
      await plane.apply(makeNodeClaim("general-b", general, { createdAt, reached: "Launched", failure }));
      const failed = await episodes("claim=general-b");
      expect(outline(failed)).toEqual(["registration_failure/failed"]);
      expect((await lamp.capacity("/pools/general")).pool.issues).toMatchObject([
        { reason: "NodeClaimProvisioningFailed" },
      ]);

      await plane.apply(makeNodeClaim("general-b", general, { createdAt, reached: "Ready", at: Date.now() }));
      expect(await episodes("claim=general-b")).toMatchObject([
        { id: failed[0].id, type: "provision", state: "completed" },
      ]);
    });

    test("a change of spec is logged, and readiness is unknown until the controller has seen it", async () => {
      const conditions = [{ ...step("Ready", "True", createdAt), observedGeneration: 1 }];
      await plane.request("PATCH", `${API}/nodepools/general/status`, { status: { conditions } });
      await plane.request("PATCH", `${API}/nodepools/general`, { spec: { weight: 10 } });
      expect(await episodes("type=config_change")).toMatchObject([{ evidence: [{ rawMessage: "Changed: weight" }] }]);
      expect((await lamp.capacity("/pools/general")).pool).not.toHaveProperty("ready");
    });

    test("a static pool whose class does not exist", async () => {
      await plane.apply(makeNodePool("fixed", { replicas: 0, nodeClass: "missing" }));
      expect((await lamp.capacity("/pools/fixed")).pool).toMatchObject({
        mode: "static",
        issues: [{ reason: "NodeClassNotFound" }],
      });
    });

    test("a pool that is recreated under its name adopts none of the old claims", async () => {
      await plane.request("DELETE", `${API}/nodepools/general`);
      await plane.apply(makeNodePool("general"));
      const { summary, pools } = await lamp.capacity();
      expect(summary).toMatchObject({ claimCount: 2, orphanedClaimCount: 2, unpooledNodeCount: 1 });
      expect(pools.find(({ resource }) => resource.ref.name === "general")).toMatchObject({
        claims: { total: 0 },
        nodes: { total: 0 },
      });
    });
  });
});
