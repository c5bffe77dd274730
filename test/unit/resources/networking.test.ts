import { expect, test } from "vitest";
import { conditions, detailOf, manifestsOf, verdictOf } from "../../support/resources.ts";

const API = "gateway.networking.k8s.io/v1";
const service = manifestsOf("v1", "Service");
const ingress = manifestsOf("networking.k8s.io/v1", "Ingress");
const gatewayClass = manifestsOf(API, "GatewayClass");
const gateway = manifestsOf(API, "Gateway", { listeners: [{ name: "https", port: 443 }] });
const route = manifestsOf(API, "HTTPRoute", { parentRefs: [{ name: "web" }] });

const balanced = (...entries) => ({ loadBalancer: { ingress: entries } });
const programmed = conditions("Accepted=True@2", "Programmed=True@2");
const listener = (...texts) => ({
  ...programmed,
  listeners: [{ name: "https", attachedRoutes: 1, ...conditions(...texts) }],
});
const parents = (...answers) => ({
  parents: answers.map((texts) => ({ parentRef: { name: "web" }, ...conditions(...texts) })),
});

test.each([
  ["a cluster-internal Service", service(), "Healthy"],
  ["a load balancer with no address", service({ type: "LoadBalancer" }, balanced()), "Progressing"],
  ["a load balancer with one", service({ type: "LoadBalancer" }, balanced({ ip: "203.0.113.1" })), "Healthy"],
  ["a new Ingress", ingress(), "Progressing"],
  ["an Ingress with an empty entry", ingress({}, balanced({})), "Healthy"],
  ["an accepted GatewayClass", gatewayClass({}, conditions("Accepted=True@2")), "Healthy"],
  ["a refused GatewayClass", gatewayClass({}, conditions("Accepted=False@2")), "Degraded"],
  ["a GatewayClass refused before its last edit", gatewayClass({}, conditions("Accepted=False@1")), "Progressing"],
  ["a Gateway with no status", gateway(), "Progressing"],
  ["a Gateway with no controller", gateway({}, conditions("Accepted=Unknown", "Programmed=Unknown")), "Progressing"],
  ["a programmed Gateway", gateway({}, programmed), "Healthy"],
  ["a Gateway programmed before its last edit", gateway({}, programmed, { generation: 3 }), "Progressing"],
  [
    "a Gateway both refused and unprogrammed",
    gateway({}, conditions("Programmed=False", "Accepted=False")),
    "Degraded",
  ],
  ["a Gateway with a missing certificate", gateway({}, listener("ResolvedRefs=False")), "Degraded"],
  ["a Gateway with an unprogrammed listener", gateway({}, listener("Programmed=False")), "Progressing"],
  ["a Gateway whose listeners do not conflict", gateway({}, listener("Conflicted=False")), "Healthy"],
  ["a route with no parent's answer", route({}, parents()), "Progressing"],
  ["an accepted route", route({}, parents(["Accepted=True@2"])), "Healthy"],
  ["a route accepted before its last edit", route({}, parents(["Accepted=True@1"])), "Progressing"],
  ["a route with a leftover refusal", route({}, parents(["Accepted=False@1"], ["Accepted=True@2"])), "Healthy"],
  ["a route that a second parent refuses", route({}, parents(["Accepted=True@2"], ["Accepted=False@2"])), "Degraded"],
  ["a route to a missing backend", route({}, parents(["Accepted=True@2", "ResolvedRefs=False@2"])), "Degraded"],
])("%s", (_, object, health) => {
  expect(verdictOf(object).health).toBe(health);
});

test("a listener's fault is reported under its name", () => {
  expect(verdictOf(gateway({}, listener("ResolvedRefs=False/InvalidCertificateRef"))).message).toBe(
    "Listener https: InvalidCertificateRef",
  );
});

test("a Gateway lists the routes that name it, from any namespace", () => {
  const routes = [
    route({}, parents(["Accepted=True@2"])),
    route({ parentRefs: [{ name: "web", namespace: "shop" }] }, {}, { namespace: "blog" }),
    route({}, {}, { namespace: "elsewhere" }),
    route({ parentRefs: [{ kind: "Service", name: "web" }] }, {}, { name: "mesh" }),
  ];
  expect(detailOf(gateway({}, listener()), routes)).toMatchObject({
    listeners: [{ name: "https", port: 443, attachedRoutes: 1 }],
    routes: [
      { ref: { namespace: "blog" }, health: "Progressing" },
      { ref: { namespace: "shop" }, health: "Healthy" },
    ],
  });
});

test("a route says of each parent whether it accepted, or has not answered", () => {
  const detail = detailOf(route({ parentRefs: [{ name: "web" }, { name: "internal" }] }, parents(["Accepted=True@2"])));
  expect(detail.parents.map(({ accepted }) => accepted)).toEqual([true, undefined]);
});

test("an Ingress is flattened to one row a path", () => {
  const backend = { service: { name: "web", port: { number: 80 } } };
  const rules = [{ host: "a.example", http: { paths: [{ path: "/", backend }] } }, { host: "b.example" }];
  expect(detailOf(ingress({ rules }, balanced({ hostname: "lb.example" })))).toMatchObject({
    rules: [{ host: "a.example", path: "/", service: "web", port: 80 }, { host: "b.example" }],
    addresses: ["lb.example"],
  });
});

test("a gateway class that is still pending gives its controller's reason", () => {
  const pending = manifestsOf("gateway.networking.k8s.io/v1", "GatewayClass")(
    {},
    conditions("Accepted=Unknown/Pending"),
  );
  expect(verdictOf(pending)).toEqual({ health: "Progressing", message: "Pending" });
});
