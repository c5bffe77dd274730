import { expect, onTestFinished, test } from "vitest";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeDeployment, makeNode } from "../../cli/demo/objects.ts";
import { resolveConfig } from "../../shared/config/config.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";

const component = (namespace) => ({ name: namespace, targets: [{ kind: "Deployment", namespace, name: "web" }] });
const web = (namespace, available) => makeDeployment("web", { namespace, replicas: 2, available });

test("with namespaces, only those are listed and watched, and no capacity is claimed", async () => {
  const cluster = await startFakeCluster();
  onTestFinished(cluster.close);
  cluster.apply(makeNode("a"), web("shop", 2), web("blog", 2), web("other", 2));
  const lamp = await startFleetlamp({
    config: {
      clusters: [{ name: "tenant", url: cluster.url, namespaces: ["shop", "blog"] }],
      components: [component("shop"), component("blog")],
    },
  });
  onTestFinished(lamp.close);
  const statuses = () => Promise.all(["shop", "blog"].map(lamp.statusOf));
  await lamp.refresh("tenant");
  await eventually(async () => expect(await statuses()).toEqual(["operational", "operational"]));

  cluster.apply(web("blog", 0), web("other", 0));
  await lamp.refresh("tenant");
  await eventually(async () => expect(await statuses()).toEqual(["operational", "major_outage"]));

  const { items } = await lamp.get("/api/clusters/tenant/resources?kind=Deployment");
  expect(items.map(({ ref }) => ref.namespace).sort()).toEqual(["blog", "shop"]);
  const urls = cluster.requests.map(({ url }) => url);
  expect(urls.filter((url) => url.includes("?") && !/\/namespaces\/(shop|blog)\//.test(url))).toEqual([]);
  expect(urls.filter((url) => url.includes("blog/deployments?limit=200"))).toHaveLength(1);

  const fit = await lamp.request("GET", "/api/clusters/tenant/capacity/resilience");
  expect(fit.status).toBeGreaterThanOrEqual(400);
  expect(fit.json.error).toContain("configured namespaces");
});

test.each([
  [{ namespaces: ["blog"] }, 'is outside the namespaces that are read in "tenant": blog.'],
  [{ namespaces: ["shop", "shop"] }, 'names "shop" twice'],
  [{ namespaces: "shop, blog" }, "must be the name of one namespace"],
  [{ ca: "ca.pem" }, "applies only to an https url"],
])("a cluster with %j is refused", (settings, message) => {
  const config = { clusters: [{ name: "tenant", context: "a", ...settings }], components: [component("shop")] };
  expect(() => resolveConfig(config, () => undefined)).toThrow(message);
});
