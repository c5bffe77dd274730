import type { Config } from "../../shared/config/config.ts";
import { suggest } from "../../shared/config/suggest.ts";
import { SecureBaseUrl } from "../../shared/config/values.ts";
import { unique } from "../../shared/lib/collections.ts";
import { parseFlag } from "../command.ts";
import { document, EXAMPLE_URL } from "./document.ts";
import { CONTAINER_SECURITY, podSettings } from "./pod.ts";
import { accessObjects } from "./rbac.ts";
import type { SenderOptions } from "./sender.ts";

const NAME = "fleetlamp-agent";

interface AgentManifestOptions extends SenderOptions {
  cluster?: string;
  image?: string;
  /** The API groups to keep in the role. */
  groups?: string[];
}

export function agentManifest(config: Config, options: AgentManifestOptions): string {
  const { image, namespace = "fleetlamp", warn } = options;
  const cluster = clusterToRead(config, options.cluster);
  if (!image || /\s/.test(image))
    throw new Error("Give --image, as in registry.example.com/fleetlamp:1. Build it from Fleetlamp's Dockerfile.");
  const given = options.url ?? config.url;
  const url = parseFlag(options.url ? "--url" : "url", SecureBaseUrl, given ?? EXAMPLE_URL);

  const todo = [
    given === undefined && `Replace ${EXAMPLE_URL}: print this again with --url, or set url in fleetlamp.yaml.`,
    !config.clusters.some(({ name, agent }) => name === cluster && agent) &&
      `In fleetlamp.yaml, give this cluster an agent secret, and no url or context:
  clusters: [{ name: ${JSON.stringify(cluster)}, agent: "\${AGENT_SECRET}" }]`,
  ].filter((note) => note !== false);
  for (const note of todo) warn?.(note);

  const custom = unique(config.resources.map(({ group }) => group));
  const args = ["agent", `--url=${url}`, `--cluster=${cluster}`, ...custom.map((group) => `--group=${group}`)];
  return document(
    [
      `An agent that dials out to ${url} and answers its reads of this cluster. It needs no inbound port.`,
      ...todo,
      `Apply this file, and store the cluster's agent secret:
  kubectl apply -f FILE
  kubectl -n ${namespace} create secret generic ${NAME} --from-literal=secret="$AGENT_SECRET"`,
    ],
    ...accessObjects(config, { ...options, namespace, cluster }),
    { apiVersion: "apps/v1", kind: "Deployment", metadata: { name: NAME, namespace }, spec: agentSpec(image, args) },
  );
}

function clusterToRead({ clusters }: Config, wanted: string | undefined): string {
  const names = clusters.map(({ name }) => name);
  if (wanted !== undefined) {
    if (names.length === 0 || names.includes(wanted)) return wanted;
    throw new Error(`The config has no cluster "${wanted}". ${suggest(wanted, names)}`);
  }
  const [only, ...others] = clusters.filter(({ agent }) => agent).map(({ name }) => name);
  if (only !== undefined && others.length === 0) return only;
  throw new Error(
    `Each cluster has its own agent. Name one with --cluster${only ? `: ${[only, ...others].join(", ")}` : ""}.`,
  );
}

function agentSpec(image: string, args: string[]) {
  const labels = { "app.kubernetes.io/name": NAME };
  const container = {
    name: "agent",
    image,
    // The kubelet would take $(NAME) in an argument for a variable.
    args: args.map((arg) => arg.split("$").join("$$")),
    env: [{ name: "FLEETLAMP_AGENT_SECRET", valueFrom: { secretKeyRef: { name: NAME, key: "secret" } } }],
    resources: { requests: { cpu: "20m", memory: "100Mi" }, limits: { memory: "192Mi" } },
    securityContext: CONTAINER_SECURITY,
  };
  return {
    replicas: 1,
    // The agent has no port to probe, so in a rollout the old pod stays this long while the new one connects.
    minReadySeconds: 10,
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: {
        serviceAccountName: "fleetlamp",
        automountServiceAccountToken: true,
        ...podSettings(labels),
        containers: [container],
      },
    },
  };
}
