import { expect, onTestFinished, test } from "vitest";
import { startDemoFleet } from "../../../cli/demo/fleet.ts";
import { listAllClusters } from "../../../functions/upstream/paralus.ts";
import { resolveConfig } from "../../../shared/config/config.ts";

async function start(options?) {
  const demo = await startDemoFleet(options);
  onTestFinished(demo.close);
  return { demo, config: resolveConfig(demo.config, (name) => demo.variables[name]) };
}

test("the demo's config is valid, and leads to a dozen clusters in Paralus", async () => {
  const { config } = await start();
  const clusters = await listAllClusters(config.paralus, 30_000);
  expect(clusters).toHaveLength(12);
  expect(new Set(clusters.map(({ connection }) => connection))).toEqual(
    new Set(["connected", "pending", "unreachable"]),
  );
  expect(clusters.map(({ name }) => name)).toEqual(expect.arrayContaining(config.clusters.map(({ name }) => name)));
});

test("an hour of the demo plays without an error, and piles up no pods", async () => {
  const errors = [];
  const { demo, config } = await start({ onError: (error) => errors.push(error) });
  async function countPods() {
    const lists = config.clusters
      .filter(({ url }) => url)
      .map(({ url, token }) =>
        fetch(`${url}/api/v1/pods`, { headers: { Authorization: `Bearer ${token}` } }).then((response) =>
          response.json(),
        ),
      );
    return (await Promise.all(lists)).flatMap(({ items }) => items).length;
  }
  const before = await countPods();
  for (let tick = 0; tick < 720; tick++) await demo.tick({ call: async () => ({}) });
  expect(errors).toEqual([]);
  expect(await countPods()).toBeLessThan(before * 1.2);
});
