import { randomUUID } from "node:crypto";

export interface Metro {
  name: string;
  city?: string;
  country?: string;
  latitude?: string;
  longitude?: string;
}

/** `registered` is a cluster whose agent is too old to report on its tunnel. */
export type ClusterPhase = "created" | "pending" | "registered" | "connected" | "unreachable" | "removing";

export interface Registration {
  name: string;
  project?: string;
  phase?: ClusterPhase;
  description?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  metro?: Metro;
  params?: Record<string, string>;
  /** Only a server that follows the swagger reports nodes. */
  nodes?: string[];
  createdAt?: number;
}

/** The prefix of every secret in Paralus's responses, so that tests can check that Fleetlamp passes none on. */
export const SENSITIVE = "sensitive-";

export function createRecord({
  project = "default",
  phase = "connected",
  createdAt = Date.now(),
  ...given
}: Registration) {
  const id = randomUUID();
  const labels: Record<string, string> = {
    ...given.labels,
    "paralus.dev/clusterID": id,
    "paralus.dev/clusterName": given.name,
  };
  const annotations: Record<string, string> = {
    ...given.annotations,
    "paralus.dev/relays": JSON.stringify([
      { token: `${SENSITIVE}relay-token`, addr: `${SENSITIVE}relay.example.com:443` },
    ]),
  };
  const proxyConfig: object = {
    httpsProxy: `https://user:${SENSITIVE}password@proxy.example.com`,
    proxyAuth: `${SENSITIVE}proxy`,
  };
  return { ...given, id, project, phase, labels, annotations, proxyConfig, createdAt, modifiedAt: createdAt };
}
export type ClusterRecord = ReturnType<typeof createRecord>;

export function paralusConditions({ phase }: ClusterRecord): { type: string; status?: string; reason: string }[] {
  const condition = (type: string, status?: string | false, reason = "pending") =>
    status ? { type, status, reason } : { type, reason: "pending" };
  const registered = phase !== "created" && phase !== "pending" && "Success";
  const health = phase === "connected" ? "Healthy" : phase === "unreachable" && "Unhealthy";
  return [
    ...["ClusterApprove", "ClusterNodeSync", "ClusterNamespaceSync", "ClusterAuxiliaryTaskSync"].map((type) =>
      condition(type),
    ),
    ...["ClusterCheckIn", "ClusterRegister", "ClusterReady"].map((type) =>
      condition(type, registered, "The agent has connected"),
    ),
    condition(
      "ClusterBootstrapAgent",
      phase === "created" ? "Pending" : "Success",
      "The agent's tokens were requested",
    ),
    condition("ClusterDelete", phase === "removing" && "Pending", "Deletion was requested"),
    condition("ClusterHealth", health, health === "Healthy" ? "A tunnel opened" : "A tunnel closed"),
  ];
}

export const bootstrapManifest = ({ labels, annotations }: ClusterRecord): string => `apiVersion: v1
kind: Namespace
metadata:
  name: paralus-system
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: relay-agent-config
  namespace: paralus-system
data:
  clusterID: ${JSON.stringify(labels["paralus.dev/clusterID"] ?? "")}
  relays: ${JSON.stringify(annotations["paralus.dev/relays"] ?? "")}
`;
