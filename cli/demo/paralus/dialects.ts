import { iso } from "../../../shared/lib/time.ts";
import { type ClusterRecord, paralusConditions, SENSITIVE } from "./record.ts";

export type ParalusReply = [status: number, body?: unknown];

/** The format of a server's responses. */
export interface Dialect {
  cluster(record: ClusterRecord): object;
  list(records: ClusterRecord[], offset: number): object;
  download(manifest: string, accept?: string): unknown;
  created: number;
  deleted: ParalusReply;
  badKey: ParalusReply;
  missing: ParalusReply;
  taken: ParalusReply;
  invalid(message: string): ParalusReply;
}

const HEAD = { apiVersion: "infra.k8smgmt.io/v3", kind: "Cluster" };
const base64 = (text: string) => Buffer.from(text).toString("base64");
const goTime = (time: number) => ({ seconds: Math.floor(time / 1000), nanos: (time % 1000) * 1e6 || undefined });

function realItem(record: ClusterRecord) {
  const { name, description, project, id, metro, params = {}, proxyConfig } = record;
  const conditions = paralusConditions(record).map((condition) => ({
    ...condition,
    lastUpdated: goTime(record.modifiedAt),
  }));
  return {
    metadata: {
      name,
      description,
      project,
      id,
      organization: "Example",
      partner: "Example",
      createdAt: goTime(record.createdAt),
      modifiedAt: goTime(record.modifiedAt),
    },
    spec: {
      clusterType: "imported",
      metro: { name: metro?.name, city: metro?.city, country: metro?.country },
      overrideSelector: `paralus.dev/overrideCluster=${name}`,
      params,
      proxyConfig,
      clusterData: {
        cluster_blueprint: "default",
        cluster_status: { conditions, token: `${SENSITIVE}cluster-token`, publishedBlueprint: "default" },
      },
    },
  };
}

/** Go's JSON for the server's own structs, with most errors as a 500. */
export const real: Dialect = {
  cluster(record) {
    const { metadata, spec } = realItem(record);
    const { labels, annotations } = record;
    return { ...HEAD, metadata: { ...metadata, labels, annotations }, spec, status: { conditionStatus: 2 } };
  },
  list: (records) => ({
    ...HEAD,
    kind: "ClusterList",
    metadata: { count: records.length || undefined },
    items: records.length > 0 ? records.map(realItem).reverse() : undefined,
  }),
  download: (manifest, accept) =>
    accept === "application/json"
      ? { content_type: "application/x-paralus-yaml", data: base64(manifest) }
      : Buffer.from(manifest),
  created: 200,
  deleted: [200, {}],
  badKey: [500, { code: 13, message: "Internal" }],
  missing: [500, { code: 2, message: "sql: no rows in result set" }],
  taken: [500, { code: 2, message: "the cluster name is already taken" }],
  invalid: (message) => [500, { code: 2, message }],
};

const swaggerNode = (name: string) => ({
  metadata: { name, project: "" },
  spec: { unschedulable: false, taints: [] },
  status: {
    state: "ClusterNodeReady",
    conditions: [{ type: "Ready", status: "True", lastTransitionTime: { seconds: "1767225600", nanos: 0 } }],
    nodeInfo: { kubeletVersion: "v1.34.3", machineID: `${SENSITIVE}machine` },
    allocatable: { cpuCount: "4", memoryKB: "16777216", podsCount: "110" },
    ips: [{ privateIP: `${SENSITIVE}address` }],
  },
});

function swaggerCluster(record: ClusterRecord) {
  const { name, description, project, id, labels, annotations, metro, params, proxyConfig, phase } = record;
  const conditions = paralusConditions(record)
    .filter(({ type }) => type !== "ClusterHealth")
    .map((condition) => ({ status: "NotSet", ...condition, lastUpdated: iso(record.modifiedAt) }));
  return {
    ...HEAD,
    metadata: {
      name,
      description,
      project,
      id,
      labels,
      annotations,
      createdAt: iso(record.createdAt),
      modifiedAt: iso(record.modifiedAt),
    },
    spec: {
      clusterType: "Imported",
      shareMode: "ClusterShareModeNotSet",
      metro,
      params,
      proxyConfig,
      clusterData: {
        passphrase: `${SENSITIVE}passphrase`,
        cname: `${SENSITIVE}cname`,
        arecord: `${SENSITIVE}arecord`,
        health: phase === "connected" ? "EDGE_HEALTHY" : phase === "unreachable" ? "EDGE_DISCONNECTED" : "EDGE_IGNORE",
        clusterBlueprint: "default",
        nodes: (record.nodes ?? []).map(swaggerNode),
        clusterStatus: { conditions, token: `${SENSITIVE}cluster-token`, systemTaskCount: "0" },
      },
    },
    status: { conditionStatus: "StatusOK" },
  };
}

const PAGE = 2;

/** The API as its swagger describes it. Pages are small, so that a client has to follow them. */
export const swagger: Dialect = {
  cluster: swaggerCluster,
  list: (records, offset) => ({
    ...HEAD,
    kind: "ClusterList",
    metadata: { count: String(records.length), offset: String(offset), limit: String(PAGE) },
    items: records.slice(offset, offset + PAGE).map(swaggerCluster),
  }),
  download: (manifest) => ({ contentType: "application/yaml", data: base64(manifest) }),
  created: 201,
  deleted: [204],
  badKey: [401, { code: 16, message: "unauthenticated", details: [] }],
  missing: [404, "not found"],
  taken: [409, { code: 6, message: "already exists", details: [] }],
  invalid: (message) => [400, { code: 3, message, details: [] }],
};
