import type { Config } from "../../shared/config/config.ts";
import { suggest } from "../../shared/config/suggest.ts";
import { digest } from "../../shared/lib/hash.ts";
import { document, toYaml } from "./document.ts";
import { CONTAINER_SECURITY, podSettings } from "./pod.ts";

const NAME = "fleetlamp-tunnel";
const IMAGE = "cloudflare/cloudflared:2026.10.0";
const EXAMPLE_HOST = "k8s.example.com";
const METRICS_PORT = 2000;

interface TunnelOptions {
  cluster?: string;
  hostname?: string;
  namespace?: string;
}

export function tunnelManifest(config: Config, options: TunnelOptions): string {
  const cluster = chooseCluster(config, options);
  const hostname = options.hostname ?? (cluster?.url ? new URL(cluster.url).hostname : EXAMPLE_HOST);
  const tunnel = cluster ? `fleetlamp-${cluster.name.replace(/[^\w-]+/g, "-")}` : "fleetlamp";
  const metadata = { name: NAME, namespace: options.namespace ?? "fleetlamp" };
  const settings = toYaml(cloudflaredConfig(tunnel, hostname));
  return document(
    [
      `A Cloudflare Tunnel from ${hostname} to this cluster's API server, verified with the cluster's own CA.`,
      ...(hostname === EXAMPLE_HOST ? [`Replace ${EXAMPLE_HOST}: print this again with --hostname.`] : []),
      `First put a Cloudflare Access application on ${hostname}, with a Service Auth policy for one service token.
Without it, anyone can reach the API server. Then create the tunnel, apply this file and store the credentials:
  cloudflared tunnel create --credentials-file tunnel.json ${tunnel}
  cloudflared tunnel route dns ${tunnel} ${hostname}
  kubectl apply -f FILE
  kubectl -n ${metadata.namespace} create secret generic ${NAME} --from-file=credentials.json=tunnel.json`,
    ],
    { apiVersion: "v1", kind: "Namespace", metadata: { name: metadata.namespace } },
    { apiVersion: "v1", kind: "ConfigMap", metadata, data: { "config.yaml": settings } },
    { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: deploymentSpec(settings) },
  );
}

function chooseCluster({ clusters }: Config, { cluster, hostname }: TunnelOptions) {
  const names = clusters.map(({ name }) => name);
  if (cluster !== undefined && !names.includes(cluster)) {
    throw new Error(`The config has no cluster "${cluster}". ${suggest(cluster, names)}`);
  }
  if (cluster === undefined && hostname === undefined && names.length > 1) {
    throw new Error(`Each cluster has its own tunnel. Choose with --cluster: ${names.join(", ")}.`);
  }
  return clusters.find(({ name }) => name === cluster || names.length === 1);
}

const cloudflaredConfig = (tunnel: string, hostname: string) => ({
  tunnel,
  "credentials-file": "/etc/cloudflared/credentials.json",
  metrics: `0.0.0.0:${METRICS_PORT}`,
  "no-autoupdate": true,
  ingress: [
    {
      hostname,
      service: "https://kubernetes.default.svc",
      originRequest: { caPool: "/etc/cloudflared/ca.crt", originServerName: "kubernetes.default.svc" },
    },
    { service: "http_status:404" },
  ],
});

function deploymentSpec(settings: string) {
  const labels = { "app.kubernetes.io/name": NAME };
  const sources = [
    { configMap: { name: NAME } },
    { secret: { name: NAME } },
    { configMap: { name: "kube-root-ca.crt" } },
  ];
  return {
    replicas: 2,
    selector: { matchLabels: labels },
    template: {
      // cloudflared reads its settings once, so a change must replace the pods.
      metadata: { labels: labels, annotations: { "checksum/config": digest(settings) } },
      spec: {
        automountServiceAccountToken: false,
        ...podSettings(labels),
        containers: [CONTAINER],
        volumes: [{ name: "settings", projected: { sources } }],
      },
    },
  };
}

const CONTAINER = {
  name: "cloudflared",
  image: IMAGE,
  args: ["tunnel", "--config", "/etc/cloudflared/config.yaml", "run"],
  resources: { requests: { cpu: "20m", memory: "32Mi" }, limits: { memory: "256Mi" } },
  readinessProbe: { httpGet: { path: "/ready", port: METRICS_PORT } },
  livenessProbe: { httpGet: { path: "/ready", port: METRICS_PORT }, failureThreshold: 12 },
  securityContext: CONTAINER_SECURITY,
  volumeMounts: [{ name: "settings", mountPath: "/etc/cloudflared", readOnly: true }],
};
