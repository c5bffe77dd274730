import { RpcTarget } from "cloudflare:workers";
import * as z from "zod";
import { groupBy } from "../../../shared/lib/collections.ts";
import { DAY, HOUR } from "../../../shared/lib/time.ts";
import { type CheckResult, checkKey, checkName, isCheck } from "../../../shared/status/checks.ts";
import {
  type PublicLatency,
  publicLatency,
  publicLatencyStart,
  RESPONSE_TIME_DAYS,
  type ResponseTimeRow,
  responseTimesByTarget,
  startOfHour,
  type TargetResponseTimes,
} from "../../../shared/status/response-times.ts";
import { getLong, putLong } from "../../long-values.ts";
import type { JournalContext } from "../context.ts";

export const RESPONSE_TIMES_SCHEMA = `
  CREATE TABLE response_times (
    component TEXT NOT NULL, hour INTEGER NOT NULL, target TEXT NOT NULL,
    count INTEGER NOT NULL, totalMs INTEGER NOT NULL, maxMs INTEGER NOT NULL,
    PRIMARY KEY (component, hour, target)
  ) STRICT, WITHOUT ROWID;
`;

export const RESPONSE_TIMES_BACKUP = {
  response_times: z.object({
    hour: z.int().nonnegative().multipleOf(HOUR).max(Date.UTC(9999, 0)),
    count: z.int().positive(),
    totalMs: z.int().nonnegative(),
    maxMs: z.int().nonnegative(),
  }),
};

const OPEN_KEY = "response-times";

type Series = Pick<ResponseTimeRow, "component" | "target">;

const seriesId = ({ component, target }: Series) => `${component} ${target}`;

/**
 * Response times by the hour. A row for each check would be most of what the Journal writes, so the hour that is still
 * running is kept as one value, and becomes rows when it ends.
 */
export class ResponseTimes extends RpcTarget {
  /** By `checkKey`. Several components may share one check. */
  private readonly series: Map<string, Series[]>;
  private readonly open: Map<string, ResponseTimeRow>;
  private publicRows: { generation: number; byComponent: Map<string, ResponseTimeRow[]> } | undefined;

  constructor(private readonly context: JournalContext) {
    super();
    const series = context.config.components.flatMap(({ id, targets }) =>
      targets.filter(isCheck).map((check) => ({ key: checkKey(check), component: id, target: checkName(check) })),
    );
    this.series = groupBy(series, ({ key }) => key);
    this.open = new Map(getLong<ResponseTimeRow[]>(context.kv, OPEN_KEY)?.map((row) => [seriesId(row), row]));
  }

  record(key: string, { at, ms }: CheckResult): void {
    if (ms === undefined) return;
    const hour = startOfHour(at);
    for (const { component, target } of this.series.get(key) ?? []) {
      const id = seriesId({ component, target });
      if ((this.open.get(id)?.hour ?? hour) !== hour) this.closeEndedHours(at);
      const { count = 0, totalMs = 0, maxMs = 0 } = this.open.get(id) ?? {};
      this.open.set(id, {
        component,
        target,
        hour,
        count: count + 1,
        totalMs: totalMs + ms,
        maxMs: Math.max(maxMs, ms),
      });
    }
  }

  save(): void {
    putLong(this.context.kv, OPEN_KEY, [...this.open.values()]);
  }

  ofComponent(component: string, days: number): TargetResponseTimes[] {
    const from = startOfHour(Date.now()) + HOUR - days * DAY;
    const open = [...this.open.values()].filter((row) => row.component === component && row.hour >= from);
    return responseTimesByTarget([...this.storedSince(component, from), ...open]);
  }

  /** By component id, for those with `showLatency`. */
  forPublic(now: number): Map<string, PublicLatency | undefined> {
    const ids = this.context.config.components.filter(({ showLatency }) => showLatency).map(({ id }) => id);
    const generation = this.context.generation();
    if (this.publicRows?.generation !== generation) {
      const byComponent = new Map(ids.map((id) => [id, this.storedSince(id, publicLatencyStart(now))]));
      this.publicRows = { generation, byComponent };
    }
    const stored = this.publicRows.byComponent;
    const open = groupBy(this.open.values(), ({ component }) => component);
    return new Map(ids.map((id) => [id, publicLatency([...(stored.get(id) ?? []), ...(open.get(id) ?? [])], now)]));
  }

  prune(now: number): void {
    this.context.sql.exec("DELETE FROM response_times WHERE hour < ?", now - RESPONSE_TIME_DAYS * DAY);
  }

  private storedSince(component: string, from: number): ResponseTimeRow[] {
    const query = "SELECT * FROM response_times WHERE component = ? AND hour >= ?";
    return this.context.sql.exec<ResponseTimeRow>(query, component, from).toArray();
  }

  closeEndedHours(now: number): void {
    const ended = [...this.open].filter(([, row]) => row.hour !== startOfHour(now));
    if (ended.length === 0) return;
    for (const [id, row] of ended) {
      this.context.sql.exec(
        `INSERT INTO response_times VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
         SET count = count + excluded.count, totalMs = totalMs + excluded.totalMs, maxMs = max(maxMs, excluded.maxMs)`,
        ...[row.component, row.hour, row.target, row.count, row.totalMs, row.maxMs],
      );
      this.open.delete(id);
    }
    this.publicRows = undefined;
    // Saved with the rows, so that a restart cannot add the same hour twice.
    this.save();
  }
}
