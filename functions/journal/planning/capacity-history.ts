import { RpcTarget } from "cloudflare:workers";
import type { Outlook } from "../../../shared/attention/fleet.ts";
import { DAY, RETENTION } from "../../../shared/lib/time.ts";
import { forecastOf, TREND_DAYS } from "../../../shared/planning/history/forecast.ts";
import { historyOf } from "../../../shared/planning/history/history.ts";
import {
  type DayOfPeaks,
  HistoryRow,
  HOURLY_DAYS,
  historyRow,
  startOfDay,
  withSample,
} from "../../../shared/planning/history/peaks.ts";
import type { CapacitySample } from "../../collector/planning.ts";
import type { JournalContext } from "../context.ts";

export const CAPACITY_HISTORY_SCHEMA = `
  CREATE TABLE capacity_history (
    cluster TEXT NOT NULL, day INTEGER NOT NULL, peaks TEXT NOT NULL, hours TEXT, PRIMARY KEY (cluster, day)
  ) STRICT, WITHOUT ROWID;
`;

export const CAPACITY_HISTORY_BACKUP = { capacity_history: HistoryRow };

const OUTLOOK_PREFIX = "outlook/";

/** A row for each cluster and day. */
export class CapacityHistoryStore extends RpcTarget {
  #outlooks: { generation: number; byCluster: Map<string, Outlook> } | undefined;
  /** The generation in which each cluster's outlook was last made. An import starts a new one, with other history. */
  readonly #madeIn = new Map<string, number>();

  constructor(private readonly context: JournalContext) {
    super();
  }

  /** Runs in the transaction that stores a Collector's report. */
  record(cluster: string, { at, levels }: CapacitySample): void {
    const [stored] = this.#days(cluster, startOfDay(at), startOfDay(at));
    const changed = withSample(stored, levels, at);
    if (changed) {
      const { day, peaks, hours } = historyRow(cluster, changed);
      this.context.sql.exec("INSERT OR REPLACE INTO capacity_history VALUES (?, ?, ?, ?)", cluster, day, peaks, hours);
    }
    const autoscaled = levels.autoscaled === true;
    const isCurrent = (this.#madeIn.get(cluster) ?? 0) === this.context.generation();
    if (changed || !isCurrent || this.outlooks().get(cluster)?.autoscaled !== autoscaled)
      this.#saveOutlook(cluster, { autoscaled, forecast: this.#forecast(cluster, at) });
  }

  /** Stored, so that a Journal that wakes need not read every cluster's history to know which is nearly full. */
  outlooks(): ReadonlyMap<string, Outlook> {
    const generation = this.context.generation();
    if (this.#outlooks?.generation !== generation) {
      const stored = [...this.context.kv.list<Outlook>({ prefix: OUTLOOK_PREFIX })];
      const byCluster = new Map(stored.map(([key, outlook]) => [key.slice(OUTLOOK_PREFIX.length), outlook]));
      this.#outlooks = { generation, byCluster };
    }
    return this.#outlooks.byCluster;
  }

  #forecast(cluster: string, now: number) {
    return forecastOf(this.#days(cluster, startOfDay(now) - TREND_DAYS * DAY, now), now).forecast;
  }

  #saveOutlook(cluster: string, outlook: Outlook): void {
    this.#madeIn.set(cluster, this.context.generation());
    if (JSON.stringify(outlook) === JSON.stringify(this.outlooks().get(cluster))) return;
    this.context.kv.put(OUTLOOK_PREFIX + cluster, outlook);
    this.#outlooks?.byCluster.set(cluster, outlook);
  }

  read(cluster: string, days: number) {
    const now = Date.now();
    return historyOf(this.#days(cluster, now - RETENTION, now), days, now);
  }

  prune(now: number): void {
    const { sql, kv, config } = this.context;
    for (const cluster of this.outlooks().keys())
      if (!config.clusters.some(({ name }) => name === cluster)) kv.delete(OUTLOOK_PREFIX + cluster);
    this.#outlooks = undefined;
    sql.exec("DELETE FROM capacity_history WHERE day < ?", now - RETENTION);
    sql.exec(
      "UPDATE capacity_history SET hours = NULL WHERE hours IS NOT NULL AND day < ?",
      startOfDay(now) - HOURLY_DAYS * DAY,
    );
  }

  #days(cluster: string, first: number, last: number): DayOfPeaks[] {
    const query = "SELECT * FROM capacity_history WHERE cluster = ? AND day BETWEEN ? AND ? ORDER BY day";
    return Array.from(this.context.sql.exec(query, cluster, first, last), (row) => HistoryRow.parse(row));
  }
}
