import type { Manifest } from "../../kubernetes/manifest.ts";
import { condition, ownerMetadata } from "../../objects.ts";
import type { DemoCluster } from "../../world/cluster.ts";
import { inShop } from "./shop-object.ts";

const GATEWAY_API = "gateway.networking.k8s.io/v1";
const service = inShop("v1", "Service");
const ingress = inShop("networking.k8s.io/v1", "Ingress");
const gateway = inShop(GATEWAY_API, "Gateway");
const route = inShop(GATEWAY_API, "HTTPRoute");
const certificate = inShop("cert-manager.io/v1", "Certificate");

const PATHS = { storefront: "/", search: "/search", checkout: "/checkout", "public-api": "/api" };
const ACCEPTED = condition("Accepted", true, "Accepted");
const PROGRAMMED = condition("Programmed", true, "Programmed");

/** The shop's gateway and routes. In a faulty shop, one route names a service that does not exist. */
export function traffic({ site }: DemoCluster, isFaulty: boolean): Manifest[] {
  const hostname = `${site.name}.shop.example.com`;
  const routes = Object.entries(PATHS).map(([name, path]) => routeTo(name, hostname, path, true));
  if (isFaulty) routes.push(routeTo("gift-cards", hostname, "/gifts", false));
  const tls = { mode: "Terminate", certificateRefs: [{ kind: "Secret", name: "shop-tls" }] };
  const backend = { service: { name: "accounts", port: { number: 80 } } };
  return [
    {
      apiVersion: GATEWAY_API,
      kind: "GatewayClass",
      metadata: ownerMetadata("GatewayClass", "envoy", {}),
      spec: { controllerName: "gateway.envoyproxy.io/gatewayclass-controller" },
      status: { conditions: [ACCEPTED] },
    },
    gateway(
      "shop",
      { gatewayClassName: "envoy", listeners: [{ name: "https", hostname, port: 443, protocol: "HTTPS", tls }] },
      {
        addresses: [{ type: "IPAddress", value: "203.0.113.10" }],
        conditions: [ACCEPTED, PROGRAMMED],
        listeners: [{ name: "https", attachedRoutes: routes.length, conditions: [ACCEPTED, PROGRAMMED] }],
      },
    ),
    ...routes,
    ingress(
      "accounts",
      { ingressClassName: "nginx", rules: [{ host: `login.${hostname}`, http: { paths: [{ path: "/", backend }] } }] },
      { loadBalancer: { ingress: [{ ip: "203.0.113.11" }] } },
    ),
    ...[...Object.keys(PATHS), "accounts"].map((name) =>
      service(name, {
        selector: { "app.kubernetes.io/name": name },
        ports: [{ name: "http", port: 80, targetPort: 8080 }],
      }),
    ),
  ];
}

function routeTo(name: string, hostname: string, path: string, exists: boolean): Manifest {
  const parentRef = { name: "shop", sectionName: "https" };
  const rule = {
    matches: [{ path: { type: "PathPrefix", value: path } }],
    backendRefs: [{ name, port: 80, weight: 1 }],
  };
  const resolved = exists
    ? condition("ResolvedRefs", true, "ResolvedRefs")
    : condition("ResolvedRefs", false, "BackendNotFound", `Service shop/${name} not found`);
  return route(
    name,
    { hostnames: [hostname], parentRefs: [parentRef], rules: [rule] },
    { parents: [{ parentRef, conditions: [ACCEPTED, resolved] }] },
  );
}

/** A kind that Fleetlamp reads only because the config names it. */
export function certificates(isFaulty: boolean): Manifest[] {
  const issued = (name: string, ready: object) => certificate(name, { secretName: name }, { conditions: [ready] });
  const pending = condition("Ready", false, "DoesNotExist", "The DNS challenge has not been answered");
  return [
    issued("shop-tls", condition("Ready", true, "Ready")),
    ...(isFaulty ? [issued("gift-cards-tls", pending)] : []),
  ];
}
