import type { ParalusConfig } from "../../shared/config/config.ts";
import { sortBy, unique } from "../../shared/lib/collections.ts";
import { conflict, DomainError, invalidRequest, isDomainError, notFound } from "../../shared/lib/errors.ts";
import { type ParalusCluster, readCluster, statusOf } from "../../shared/paralus/cluster.ts";
import { notInParalus, upstreamFault } from "../../shared/paralus/errors.ts";
import { applyChange, type ClusterChange, type ClusterManifest } from "../../shared/paralus/input.ts";
import { WireCluster, WireDownload, WireList } from "../../shared/paralus/wire.ts";
import { Connections } from "./connections.ts";
import { type Call, callParalus } from "./paralus-http.ts";

/** Every cluster of every configured project. It fails if any project does, or that one's clusters would look removed. */
export async function listAllClusters(config: ParalusConfig, timeoutMs: number): Promise<ParalusCluster[]> {
  const connections = new Connections();
  const failures: unknown[] = [];
  const list = async (project: string) => {
    try {
      return failures.length > 0 ? [] : await new ParalusProject(config, project, timeoutMs).list();
    } catch (error) {
      failures.push(error);
      return [];
    }
  };
  // Every request ends before this does, so that the next read finds the connections free.
  const lists = await Promise.all(unique(config.projects).map((project) => connections.use(() => list(project))));
  if (failures.length > 0) throw failures[0];
  return lists.flat();
}

const MAX_PAGES = 100;

/** The cluster API of one configured project. Every failure is a DomainError. */
export class ParalusProject {
  constructor(
    private readonly config: ParalusConfig,
    private readonly project: string,
    private readonly timeoutMs: number,
  ) {
    if (!config.projects.includes(project)) throw notFound(`Project "${project}" is not listed in paralus.projects.`);
  }

  /** Paralus sends all clusters at once. Its swagger describes paging, so more are fetched if the count says so. */
  async list(): Promise<ParalusCluster[]> {
    const clusters = new Map<string, ParalusCluster>();
    for (let page = 0, offset = 0; page < MAX_PAGES; page++) {
      const { body } = await this.call({ method: "GET", suffix: offset > 0 ? `?offset=${offset}` : "" });
      const list = WireList.safeParse(body).data;
      if (!list) throw this.fault("Paralus's answer is not a list of clusters. Check paralus.url.");
      const items = list.items ?? [];
      for (const item of items) {
        const cluster = readCluster(item, this.project);
        if (cluster) clusters.set(cluster.name, cluster);
      }
      offset += items.length;
      if (items.length === 0 || offset >= (list.metadata?.count ?? 0))
        return sortBy(clusters.values(), ({ name }) => name);
    }
    throw this.fault(`Paralus's list of clusters did not end after ${MAX_PAGES} pages.`);
  }

  async get(name: string): Promise<ParalusCluster> {
    return (await this.read(name)).cluster;
  }

  async create(manifest: ClusterManifest): Promise<ParalusCluster> {
    const { name } = manifest.metadata;
    const body = applyChange(undefined, manifest, { project: this.project, name });
    await this.writeManifest({ method: "POST", body }, manifest);
    return this.stored(name, body);
  }

  async update(name: string, change: ClusterChange): Promise<ParalusCluster> {
    this.checkWritable();
    const { raw, cluster } = await this.read(name);
    const body = applyChange(raw, change, { project: this.project, name: cluster.name });
    await this.writeManifest({ method: "PUT", name, body }, change);
    return this.stored(name, body);
  }

  /** Paralus removes the agent in the background, and lists the cluster until it has. */
  async remove(name: string): Promise<ParalusCluster> {
    this.checkWritable();
    const { cluster } = await this.read(name);
    await this.write({ method: "DELETE", name });
    return { ...cluster, connection: "removing" };
  }

  /** The agent's bootstrap manifest, as YAML. It holds enrolment tokens. */
  async download(name: string): Promise<string> {
    const { conditions } = await this.get(name);
    if ((statusOf(conditions, "ClusterBootstrapAgent") ?? "Success") !== "Success") {
      throw conflict("Paralus has not issued this cluster's agent tokens yet. Try again in a few seconds.");
    }
    const { text, body } = await this.call({ method: "GET", name, suffix: "/download" });
    const data = WireDownload.safeParse(body).data?.data;
    const manifest =
      data === undefined ? text : new TextDecoder().decode(Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0)));
    if (!/^\s*apiVersion:/m.test(manifest)) throw this.fault("Paralus's answer is not a Kubernetes manifest.");
    return manifest;
  }

  /** Call this before any other request by name: it checks the cluster's project, which Paralus itself does not. */
  private async read(name: string) {
    const place = { project: this.project, name };
    if (!/^\w[\w.-]*$/.test(name)) throw notInParalus(place);
    const { body } = await this.call({ method: "GET", name });
    if (!WireCluster.safeParse(body).success) throw this.fault("Paralus's answer is not a cluster. Check paralus.url.");
    const cluster = readCluster(body, this.project);
    if (!cluster) throw notInParalus(place);
    return { raw: body, cluster };
  }

  /** Reads a write back, because Paralus's answer echoes even what it ignored. If the read fails, the write still succeeded. */
  private async stored(name: string, sent: object): Promise<ParalusCluster> {
    const cluster = await this.get(name).catch(() => readCluster(sent, this.project));
    if (!cluster) throw notInParalus({ project: this.project, name });
    return cluster;
  }

  private checkWritable(): void {
    if (this.config.allowWrites) return;
    throw new DomainError("writes_disabled", "Changes to Paralus are turned off. Set paralus.allowWrites to true.");
  }

  private write(call: Omit<Call, "project">) {
    this.checkWritable();
    return this.call(call);
  }

  /** Paralus gives the same error for an unknown location, project or cluster. A read tells which it was. */
  private async writeManifest(call: Omit<Call, "project">, { spec }: ClusterChange): Promise<void> {
    try {
      await this.write(call);
    } catch (error) {
      const metro = spec?.metro?.name;
      if (!metro || !isDomainError(error) || error.code !== "not_found") throw error;
      await (call.name === undefined ? this.list() : this.read(call.name));
      throw invalidRequest(`spec.metro.name: "${metro}" is not a known metro. Add the location in Paralus first.`);
    }
  }

  private call(call: Omit<Call, "project">) {
    return callParalus(this.config, { ...call, project: this.project }, this.timeoutMs);
  }

  private fault(message: string): DomainError {
    return upstreamFault({ method: "GET", project: this.project }, message);
  }
}
