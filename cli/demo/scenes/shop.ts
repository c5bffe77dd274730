import { MINUTE, SECOND } from "../../../shared/lib/time.ts";
import type { DemoConfig, DemoFleet, Scene } from "../scene.ts";
import type { App, AppSpec } from "../world/app.ts";

const app = (
  name: string,
  version: string,
  replicas: number,
  cpu: number,
  memory: number,
  rest: Partial<AppSpec> = {},
): AppSpec => ({
  name,
  namespace: "shop",
  image: `registry.example.com/${rest.namespace ?? "shop"}/${name}:${version}`,
  replicas,
  cpu,
  memory,
  ...rest,
});

/** Recommendations is in no config: its annotations put it on the page. */
const DISCOVERED = {
  "fleetlamp/component": "Recommendations",
  "fleetlamp/group": "Shop",
  "fleetlamp/description": "Suggestions on product pages.",
};

const SHOP = [
  app("orders-db", "16.4", 3, 1500, 6144, { kind: "StatefulSet" }),
  app("search", "3.8.2", 3, 1000, 4096),
  app("storefront", "5.21.0", 9, 500, 1024),
  app("checkout", "2.14.0", 6, 500, 768),
  app("catalog", "1.32.4", 6, 400, 1024),
  app("payments", "4.2.1", 3, 500, 512),
  app("accounts", "1.9.7", 3, 250, 512),
  app("public-api", "2.6.3", 3, 500, 512),
  app("recommendations", "0.18.0", 3, 750, 3072, { annotations: DISCOVERED }),
];

const appliedBy = (controller: "helm" | "kustomize", name: string) => ({
  namespace: "data",
  labels: {
    [`${controller}.toolkit.fluxcd.io/name`]: name,
    [`${controller}.toolkit.fluxcd.io/namespace`]: "flux-system",
  },
});

const ANALYTICS = [
  app("kafka", "3.9.0", 3, 3000, 24_576, { ...appliedBy("helm", "kafka"), kind: "StatefulSet" }),
  app("reporting", "1.4.2", 5, 2000, 16_384, appliedBy("kustomize", "data-platform")),
  app("order-events", "2.0.6", 4, 1000, 2048, appliedBy("kustomize", "data-platform")),
];

const PLATFORM = [
  app("prometheus", "3.5.0", 2, 1000, 6144, { namespace: "monitoring", kind: "StatefulSet" }),
  app("grafana", "12.1.0", 2, 250, 512, { namespace: "monitoring" }),
  app("argocd-server", "3.1.0", 2, 250, 256, { namespace: "argocd" }),
  app("argocd-repo-server", "3.1.0", 2, 500, 1024, { namespace: "argocd" }),
];

function components({ endpoint }: DemoFleet): DemoConfig["components"] {
  const inProd = (name: string, rest = {}) => ({
    clusters: { env: "prod" },
    kind: "Deployment",
    namespace: "shop",
    name,
    ...rest,
  });
  return [
    {
      name: "Storefront",
      group: "Shop",
      description: "Browsing the shop on the web and in the apps.",
      objective: "99.9%",
      targets: [inProd("storefront"), inProd("catalog"), { http: endpoint("storefront"), decisive: true }],
    },
    { name: "Search", group: "Shop", description: "Finding products.", byRegion: true, targets: [inProd("search")] },
    {
      name: "Checkout",
      group: "Shop",
      description: "The basket, and placing an order.",
      objective: "99.9%",
      targets: [inProd("checkout"), inProd("orders-db", { kind: "StatefulSet" })],
    },
    {
      name: "Payments",
      group: "Shop",
      description: "Cards, wallets and refunds.",
      byRegion: true,
      objective: "99.95%",
      alerts: { service: "payments" },
      targets: [inProd("payments", { minUp: 2 }), { http: endpoint("card-processor") }],
    },
    { name: "Accounts", group: "Shop", description: "Signing in, and order history.", targets: [inProd("accounts")] },
    {
      name: "Public API",
      group: "Developers",
      description: "Products and orders, for partners.",
      targets: [inProd("public-api"), { http: endpoint("api"), decisive: true }],
    },
    {
      name: "Order events",
      group: "Developers",
      description: "Webhooks that follow an order.",
      targets: [{ cluster: "analytics", kind: "Deployment", namespace: "data", name: "order-events" }],
    },
    { name: "Support desk", description: "Chat and email.", manual: true },
    {
      name: "Monitoring",
      public: false,
      targets: [{ cluster: "platform", kind: "StatefulSet", namespace: "monitoring", name: "prometheus" }],
    },
  ];
}

function release(app: App): void {
  app.update({ image: app.spec.image.replace(/\d+$/, (patch) => String(Number(patch) + 1)) });
}

const CYCLE = 10 * MINUTE;

/** An online shop in three regions. It is released, scaled and, rarely, broken. */
export const shop: Scene = (fleet) => {
  const { "prod-eu": eu, "prod-us": us, "prod-ap": ap, staging, analytics, platform } = fleet.clusters;
  for (const spec of SHOP) {
    eu.run(spec);
    us.run(spec.name === "storefront" ? { ...spec, replicas: 6 } : spec);
    ap.run({ ...spec, replicas: Math.ceil(spec.replicas / 2) });
    staging.run({ ...spec, replicas: 1 });
  }
  for (const spec of ANALYTICS) analytics.run(spec);
  for (const spec of PLATFORM) platform.run(spec);
  fleet.config.components.push(...components(fleet));
  fleet.config.discovery = { clusters: { env: "prod" }, namespaces: ["shop"] };

  return {
    tick({ cue }) {
      for (const [index, cluster] of [staging, eu, us, ap].entries()) {
        if (cue(10 * SECOND + index * 40 * SECOND, CYCLE)) release(cluster.app("catalog"));
      }
      if (cue(1.5 * MINUTE, CYCLE)) us.app("storefront").update({ replicas: 12 });
      if (cue(7 * MINUTE, CYCLE)) us.app("storefront").update({ replicas: 6 });
      if (cue(5 * MINUTE, 3 * CYCLE)) ap.app("search").update({ crashing: true });
      if (cue(6.5 * MINUTE, 3 * CYCLE)) ap.app("search").update({ crashing: false });
    },
  };
};
