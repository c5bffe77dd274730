import * as z from "zod";
import { isReserved } from "../../../shared/paralus/cluster.ts";
import { type Dialect, type ParalusReply, real } from "./dialects.ts";
import { bootstrapManifest, type ClusterRecord, createRecord, type Metro } from "./record.ts";

export interface ParalusState {
  dialect: Dialect;
  projects: Set<string>;
  metros: Map<string, Metro>;
  clusters: Map<string, ClusterRecord>;
}

export interface ParalusOperation {
  method?: string;
  project: string;
  name?: string;
  download: boolean;
  offset: number;
  accept?: string;
  body: unknown;
}

const Text = z.record(z.string(), z.string()).optional();

const Written = z.object({
  metadata: z.object({
    name: z.string(),
    id: z.string().optional(),
    description: z.string().optional(),
    labels: Text,
    annotations: Text,
  }),
  spec: z.object({
    clusterType: z.string(),
    metro: z.object({ name: z.string().optional() }).optional(),
    params: Text,
    proxyConfig: z.looseObject({}).default({}),
  }),
});
type Written = z.infer<typeof Written>;

export function perform(state: ParalusState, operation: ParalusOperation): ParalusReply {
  const { dialect, projects, clusters } = state;
  const { method, project, name } = operation;
  if (method === "GET" && name === undefined) {
    if (!projects.has(project))
      return dialect === real ? [404, { code: 5, message: "no clusters found" }] : dialect.missing;
    const records = [...clusters.values()].filter((record) => record.project === project);
    return [200, dialect.list(records, operation.offset)];
  }
  if (!projects.has(project)) return dialect.missing;
  if (name === undefined) return write(state, operation, (written) => create(state, project, written));

  // The real server finds a cluster through any project's path.
  const record = clusters.get(name);
  if (!record || (dialect !== real && record.project !== project)) return dialect.missing;
  if (method === "PUT") return write(state, operation, (written) => update(state, record, written));
  if (method === "DELETE") {
    record.phase = "removing";
    return dialect.deleted;
  }
  return [
    200,
    operation.download ? dialect.download(bootstrapManifest(record), operation.accept) : dialect.cluster(record),
  ];
}

function write(
  { dialect, metros }: ParalusState,
  { method, body }: ParalusOperation,
  store: (written: Written) => ParalusReply | undefined,
): ParalusReply {
  const { data } = Written.safeParse(body);
  if (!data) return dialect.invalid("runtime error: nil pointer dereference");
  const { clusterType, metro } = data.spec;
  if (dialect === real && clusterType !== "imported") return dialect.invalid("the cluster type is invalid");
  if (metro?.name && !metros.has(metro.name))
    return dialect === real ? dialect.missing : dialect.invalid("the location is not a known metro");
  return store(data) ?? [method === "POST" ? dialect.created : 200, body];
}

function create({ dialect, clusters, metros }: ParalusState, project: string, { metadata, spec }: Written) {
  if (clusters.has(metadata.name)) return dialect.taken;
  const name = metadata.name.toLowerCase();
  if (!/^[a-z][a-z\d-]{0,62}$/.test(name)) return dialect.invalid("the cluster name is invalid");
  if (Object.keys(metadata.labels ?? {}).some(isReserved)) return dialect.invalid("a label uses the reserved prefix");
  const metro = metros.get(spec.metro?.name ?? "");
  clusters.set(name, createRecord({ ...metadata, name, project, metro, params: spec.params, phase: "pending" }));
  return undefined;
}

function update({ dialect, metros }: ParalusState, record: ClusterRecord, { metadata, spec }: Written) {
  if (dialect === real && metadata.id !== record.id) return dialect.invalid("the cluster id is not a UUID");
  record.labels = metadata.labels ?? {};
  if (Object.keys(metadata.annotations ?? {}).length > 0) record.annotations = metadata.annotations ?? {};
  if (dialect !== real) record.description = metadata.description;
  record.metro = metros.get(spec.metro?.name ?? "");
  record.params = spec.params;
  record.proxyConfig = spec.proxyConfig;
  record.modifiedAt = Date.now();
  return undefined;
}
