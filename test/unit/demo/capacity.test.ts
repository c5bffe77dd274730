import { expect, onTestFinished, test } from "vitest";
import { capacity } from "../../../cli/demo/scenes/capacity.ts";
import { infrastructure } from "../../../cli/demo/scenes/infrastructure.ts";
import { buildStage } from "../../../cli/demo/stage.ts";
import { KINDS } from "../../../shared/resources/registry.ts";
import { capacityOf, NOW } from "../../support/capacity.ts";

test("the demo shows Karpenter, GPUs, blocked demand, autoscalers and usage", async () => {
  const { fleet, stop } = await buildStage(NOW);
  onTestFinished(stop);
  for (const scene of [infrastructure, capacity]) scene(fleet);
  const of = (name) => capacityOf(KINDS.map(({ group, kind }) => fleet.clusters[name].api.list(group, kind)));

  const karpenter = of("prod-us");
  expect(karpenter.pool("gpu").ledger.limitHeadroom.resources).toEqual({ "nvidia.com/gpu": "0" });
  expect(karpenter.pool("batch").ledger.actualUsage.quantity.certainty).toBe("exact");
  expect(karpenter.demand().items).toMatchObject([{ owner: { name: "ranker-training" }, state: "blocked" }]);
  expect(of("analytics").demand().items).toMatchObject([{ state: "awaiting_capacity" }]);
  expect(["prod-eu", "prod-ap", "analytics"].flatMap((name) => of(name).overview().summary.managers)).toMatchObject([
    { manager: "cluster_autoscaler", groupCount: 1, status: "healthy" },
    { manager: "gke_autoscaler", groupCount: 1, status: "healthy" },
    { manager: "aks_autoscaler", groupCount: 1, status: "degraded" },
  ]);
});
