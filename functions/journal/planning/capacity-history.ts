import { RpcTarget } from "cloudflare:workers";
import { DAY, RETENTION } from "../../../shared/lib/time.ts";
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

/** A row for each cluster and day. */
export class CapacityHistoryStore extends RpcTarget {
  constructor(private readonly context: JournalContext) {
    super();
  }

  /** Runs in the transaction that stores a Collector's report. */
  record(cluster: string, { at, levels }: CapacitySample): void {
    const [stored] = this.#days(cluster, startOfDay(at), startOfDay(at));
    const changed = withSample(stored, levels, at);
    if (!changed) return;
    const { day, peaks, hours } = historyRow(cluster, changed);
    this.context.sql.exec("INSERT OR REPLACE INTO capacity_history VALUES (?, ?, ?, ?)", cluster, day, peaks, hours);
  }

  read(cluster: string, days: number) {
    const now = Date.now();
    return historyOf(this.#days(cluster, now - RETENTION, now), days, now);
  }

  prune(now: number): void {
    const { sql } = this.context;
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
