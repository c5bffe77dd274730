import type { ClusterReport } from "../../../shared/status/observations.ts";
import { deleteLong, getLong, putLong } from "../../long-values.ts";
import type { JournalContext } from "../context.ts";

const PREFIX = "report/";

/** Each cluster's latest report, read whole once each time the Journal wakes. */
export class Reports {
  private cache: { generation: number; reports: Map<string, ClusterReport> } | undefined;

  constructor(private readonly context: JournalContext) {}

  all(): ReadonlyMap<string, ClusterReport> {
    const { kv } = this.context;
    const generation = this.context.generation();
    if (this.cache?.generation !== generation) {
      this.cache = { generation, reports: new Map() };
      for (const [key, start] of [...kv.list<string>({ prefix: PREFIX })]) {
        const report = getLong<ClusterReport>(kv, key, start);
        if (report) this.cache.reports.set(key.slice(PREFIX.length), report);
      }
    }
    return this.cache.reports;
  }

  put(cluster: string, report: ClusterReport): void {
    putLong(this.context.kv, PREFIX + cluster, report);
    this.cache?.reports.set(cluster, report);
  }

  delete(cluster: string): void {
    deleteLong(this.context.kv, PREFIX + cluster);
    this.cache?.reports.delete(cluster);
  }
}
