import { afterEach, beforeEach, expect, test } from "vitest";
import { infrastructure } from "../../../cli/demo/scenes/infrastructure.ts";
import { shop } from "../../../cli/demo/scenes/shop.ts";
import { buildStage } from "../../../cli/demo/stage.ts";

let stage;
let cluster;
beforeEach(async () => {
  stage = await buildStage(Date.now());
  infrastructure(stage.fleet);
  shop(stage.fleet);
  cluster = stage.fleet.clusters["prod-eu"];
});
afterEach(() => stage.stop());

const podsOf = (name) =>
  cluster.api.list("", "Pod").filter(({ metadata }) => metadata.labels["app.kubernetes.io/name"] === name);

/** The available replicas that the API shows after each of a dozen steps. */
const availability = (name) =>
  Array.from({ length: 12 }, () => {
    cluster.step(Date.now());
    return cluster.api.list("apps", "Deployment").find(({ metadata }) => metadata.name === name).status
      .availableReplicas;
  });

test("every pod of every cluster finds a node", () => {
  const pods = Object.values(stage.fleet.clusters).flatMap(({ api }) => api.list("", "Pod"));
  expect(pods.length).toBeGreaterThan(200);
  expect(pods.filter(({ spec }) => !spec.nodeName)).toEqual([]);
});

test("a release replaces every pod without losing a replica", () => {
  cluster.app("checkout").update({ image: "checkout:next" });
  expect(Math.min(...availability("checkout"))).toBe(6);
  expect(podsOf("checkout").map(({ spec }) => spec.containers[0].image)).toEqual(Array(6).fill("checkout:next"));
});

test("a drain moves one replica at a time", () => {
  const node = podsOf("checkout")[0].spec.nodeName;
  cluster.setNode(node, { cordoned: true });
  const seen = availability("checkout");
  expect([Math.min(...seen), seen.at(-1)]).toEqual([5, 6]);
  expect(podsOf("checkout").map(({ spec }) => spec.nodeName)).not.toContain(node);
});

test("pods that fit nowhere stay pending until a node joins", () => {
  cluster.run({ name: "big", namespace: "shop", image: "big:1", replicas: 1, cpu: 8000, memory: 128 });
  expect(availability("big").at(-1)).toBe(0);
  cluster.setNode("large", { cpu: "16", memory: "64Gi" });
  expect(availability("big").at(-1)).toBe(1);
});
