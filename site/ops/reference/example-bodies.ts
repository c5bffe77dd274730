import type { Method, PathFor } from "../kit/routes.ts";

const DEPLOYMENT = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: {
    replicas: 3,
    selector: { matchLabels: { app: "web" } },
    template: {
      metadata: { labels: { app: "web" } },
      spec: { containers: [{ name: "web", image: "nginx", resources: { requests: { cpu: "500m" } } }] },
    },
  },
};

const PARALUS_CLUSTER = { metadata: { name: "$NAME" }, spec: { clusterType: "imported" } };

type RouteName = { [M in Method]: `${M} ${PathFor<M>}` }[Method];

/** The smallest useful body for each route that takes one. A route that is not here is sent the file `$FILE`. */
export const EXAMPLE_BODIES: Record<string, unknown> = {
  "POST /api/session": { token: "$TOKEN" },
  "POST /hooks/{name}": { id: "run-1", application: "checkout", phase: "succeeded", revision: "1.2.3" },
  "POST /api/incidents": { title: "Slow checkout", body: "We are looking into it.", impact: "minor", draft: true },
  "POST /api/incidents/{id}/updates": { status: "identified", body: "We have found the cause." },
  "PATCH /api/incidents/{id}": { impact: "major" },
  "POST /api/subscribers": { subscribers: [{ email: "$EMAIL" }] },
  "POST /api/subscribers/search": { search: "example.com" },
  "POST /api/maintenance": { title: "Upgrade", components: ["$COMPONENT"], start: "$START", duration: "2h" },
  "POST /api/maintenance/{id}/updates": { status: "scheduled", body: "Expect short interruptions." },
  "PATCH /api/maintenance/{id}": { duration: "3h" },
  "POST /api/maintenance/{id}/skips": { date: "$DATE" },
  "PUT /api/components/{id}/override": { status: "operational", until: "$UNTIL", reason: "The check is wrong." },
  "POST /api/clusters/{cluster}/capacity/fit": DEPLOYMENT,
  "POST /api/capacity/fit": DEPLOYMENT,
  "POST /api/capacity/scenarios": { steps: [{ scale: { factor: 2 } }] },
  "POST /api/paralus/projects/{project}/clusters": PARALUS_CLUSTER,
  "PUT /api/paralus/projects/{project}/clusters/{name}": PARALUS_CLUSTER,
} satisfies Partial<Record<RouteName, object>>;
