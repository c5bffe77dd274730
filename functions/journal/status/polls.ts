import pLimit from "p-limit";
import { hasDirectAccess } from "../../../shared/config/config.ts";
import type { HttpCheck } from "../../../shared/config/schema.ts";
import { messageOf } from "../../../shared/lib/errors.ts";
import { type CheckResult, checkKey, type ParalusInventory } from "../../../shared/status/observations.ts";
import { deleteLong, getLong, putLong } from "../../long-values.ts";
import { runCheck } from "../../upstream/http-check.ts";
import { listAllClusters } from "../../upstream/paralus.ts";
import type { JournalContext } from "../context.ts";

/** What the Journal reads itself: HTTP targets, the probes of clusters that have no Collector, and Paralus. */
export class Polls {
  private readonly wanted: Map<string, HttpCheck>;
  private readonly running = new Set<string>();
  // An object may have six requests waiting. Checks that hang get a lane of their own, so they starve no others.
  private readonly lanes = { prompt: pLimit(3), hanging: pLimit(2) };
  readonly checks: Record<string, CheckResult>;

  constructor(private readonly context: JournalContext) {
    const { components, clusters } = context.config;
    const targets = components.flatMap((component) => component.targets.filter((target) => "http" in target));
    const probes = clusters.flatMap((cluster) => (cluster.probe && !hasDirectAccess(cluster) ? [cluster.probe] : []));
    this.wanted = new Map([...targets, ...probes].map((check) => [checkKey(check), check]));
    const stored = Object.entries(getLong<Record<string, CheckResult>>(context.kv, "checks") ?? {});
    this.checks = Object.fromEntries(stored.filter(([key]) => this.wanted.has(key)));
  }

  paralus(): ParalusInventory {
    const projects = this.context.config.paralus?.projects;
    const stored = projects && getLong<ParalusInventory>(this.context.kv, "paralus");
    return stored
      ? { ...stored, clusters: stored.clusters.filter(({ project }) => projects.includes(project)) }
      : { clusters: [] };
  }

  /** Each result counts as soon as it arrives. What is still running from the last round is not started again. */
  async run(): Promise<void> {
    const checks = [...this.wanted].map(([key, check]) => this.once(key, () => this.check(key, check)));
    await Promise.all([this.once("paralus", () => this.listParalus()), ...checks]);
    if (this.wanted.size > 0) putLong(this.context.kv, "checks", this.checks);
  }

  /** What is no longer polled is not rewritten either, so it must be deleted. */
  prune(): void {
    const { config, kv } = this.context;
    if (!config.paralus) deleteLong(kv, "paralus");
    if (this.wanted.size === 0) deleteLong(kv, "checks");
  }

  private async once(key: string, poll: () => Promise<void>): Promise<void> {
    if (this.running.has(key)) return;
    this.running.add(key);
    await poll().finally(() => this.running.delete(key));
    this.context.changed();
  }

  private async check(key: string, check: HttpCheck): Promise<void> {
    const lane = this.checks[key]?.timedOut ? this.lanes.hanging : this.lanes.prompt;
    this.checks[key] = await lane(() => runCheck(check));
  }

  /** A failure keeps the last inventory, which then goes stale. */
  private async listParalus(): Promise<void> {
    const { config, kv } = this.context;
    if (!config.paralus) return;
    const inventory = await listAllClusters(config.paralus, config.requestTimeout).then(
      (listed): ParalusInventory => ({
        asOf: Date.now(),
        clusters: listed.map(({ name, project, connection, labels, location }) => ({
          name,
          project,
          connection,
          labels,
          location,
        })),
      }),
      (error): ParalusInventory => ({ ...this.paralus(), error: messageOf(error) }),
    );
    putLong(kv, "paralus", inventory);
  }
}
