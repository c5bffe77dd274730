import * as z from "zod";
import { IntOrString, Metadata } from "../../kubernetes/object.ts";
import { Labels } from "../../kubernetes/selectors.ts";
import { healthy, progressing } from "../health.ts";
import { defineKind } from "../kind.ts";
import { count, optionalObject, optionalText, rows, texts } from "../wire.ts";

const NO_ADDRESS = progressing("The load balancer has no address yet");

const BalancerStatus = optionalObject({
  loadBalancer: optionalObject({ ingress: rows({ ip: optionalText, hostname: optionalText }) }),
});

/** Some controllers report success with one empty entry. */
function balancerOf(status: z.infer<typeof BalancerStatus>) {
  const entries = status?.loadBalancer?.ingress ?? [];
  return { balanced: entries.length > 0, addresses: entries.flatMap(({ ip, hostname }) => hostname || ip || []) };
}

const ServiceSpec = z.object({
  type: z.string().default("ClusterIP"),
  clusterIP: optionalText,
  externalName: optionalText,
  selector: Labels.optional(),
  ports: rows({
    name: optionalText,
    protocol: optionalText,
    appProtocol: optionalText,
    port: count,
    targetPort: IntOrString.optional(),
    nodePort: count,
  }),
});

export const service = defineKind({
  group: "",
  kind: "Service",
  plural: "services",
  versions: ["v1"],
  namespaced: true,
  schema: z.object({ metadata: Metadata, spec: ServiceSpec.prefault({}), status: BalancerStatus }),
  reduce: ({ spec, status }) => ({ ...spec, ...balancerOf(status) }),
  health: ({ type, balanced }) => (type === "LoadBalancer" && !balanced ? NO_ADDRESS : healthy()),
  detail: (record) => ({ ...ServiceSpec.parse(record), addresses: record.addresses }),
});

const Backend = optionalObject({
  service: optionalObject({ name: optionalText, port: optionalObject({ name: optionalText, number: count }) }),
});

const backendOf = (backend: z.infer<typeof Backend>) => ({
  service: backend?.service?.name,
  port: backend?.service?.port?.number ?? backend?.service?.port?.name,
});

export const ingress = defineKind({
  group: "networking.k8s.io",
  kind: "Ingress",
  plural: "ingresses",
  versions: ["v1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({
      ingressClassName: optionalText,
      defaultBackend: Backend,
      tls: rows({ hosts: texts }),
      rules: rows({
        host: optionalText,
        http: optionalObject({ paths: rows({ path: optionalText, backend: Backend }) }),
      }),
    }),
    status: BalancerStatus,
  }),
  reduce: ({ metadata, spec = {}, status }) => ({
    className: spec.ingressClassName ?? metadata.annotations?.["kubernetes.io/ingress.class"],
    rules: (spec.rules ?? []).flatMap(({ host, http }) =>
      (http?.paths ?? [{}]).map(({ path, backend }) => ({ host, path, ...backendOf(backend) })),
    ),
    defaultBackend: spec.defaultBackend && backendOf(spec.defaultBackend),
    tlsHosts: (spec.tls ?? []).flatMap(({ hosts = [] }) => hosts),
    ...balancerOf(status),
  }),
  health: ({ balanced }) => (balanced ? healthy() : NO_ADDRESS),
  detail: ({ className, rules, defaultBackend, tlsHosts, addresses }) => ({
    className,
    rules,
    defaultBackend,
    tlsHosts,
    addresses,
  }),
});
