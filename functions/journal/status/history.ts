import type { EvaluatedComponent } from "../../../shared/incidents/evaluate.ts";
import { groupBy } from "../../../shared/lib/collections.ts";
import { isFailing, Status } from "../../../shared/lib/status.ts";
import { duration, type Interval, RETENTION } from "../../../shared/lib/time.ts";
import { type ComponentState, openSpan } from "../../../shared/status/track.ts";
import type { StatusSpan } from "../../../shared/status/uptime.ts";
import { getLong, putLong } from "../../long-values.ts";
import type { JournalContext } from "../context.ts";

export const HISTORY_SCHEMA = `
  CREATE TABLE history (
    component TEXT NOT NULL, start INTEGER NOT NULL, status TEXT NOT NULL, end INTEGER NOT NULL,
    PRIMARY KEY (component, start, status)
  ) STRICT, WITHOUT ROWID;
`;

type Row = { component: string; start: number; status: Status; end: number };

/** Status over time. A span becomes a row when it ends; until then it lives in its track, and all tracks are one value. */
export class StatusHistory {
  private cache: { generation: number; spans: Map<string, StatusSpan[]> } | undefined;

  constructor(private readonly context: JournalContext) {}

  tracks(): Map<string, ComponentState> {
    return new Map(getLong<[string, ComponentState][]>(this.context.kv, "tracks"));
  }

  /** The finished spans, which may overlap. */
  spansOf(component: string): StatusSpan[] {
    const generation = this.context.generation();
    if (this.cache?.generation !== generation) {
      const rows = this.context.sql.exec<Row>("SELECT * FROM history").toArray();
      this.cache = { generation, spans: groupBy(rows, (row) => row.component) };
    }
    return this.cache.spans.get(component) ?? [];
  }

  save(components: readonly EvaluatedComponent[], before: ReadonlyMap<string, ComponentState>, now: number): void {
    const tracks = new Map(components.map(({ id, track }) => [id, track]));
    for (const { id, closed } of components) for (const span of closed) this.insert(id, span);
    for (const [id, track] of before) if (!tracks.has(id)) this.insert(id, openSpan(track, now));
    putLong(this.context.kv, "tracks", [...tracks]);
  }

  /** Ends every open span here and begins it anew, so that the table alone holds all history so far. */
  flush(now: number): void {
    const tracks = this.tracks();
    for (const [id, track] of tracks) {
      const span = openSpan(track, now);
      this.insert(id, span);
      track.open = span && { ...span, start: span.end };
    }
    putLong(this.context.kv, "tracks", [...tracks]);
  }

  /** Turns the failures of a period that a person has called false into good time. */
  absolve(components: readonly string[], period: Interval, now: number): void {
    this.flush(now);
    const failures = this.context.sql.exec<Row>(
      `DELETE FROM history WHERE component IN (SELECT value FROM json_each(?)) AND status IN (SELECT value FROM json_each(?))
       AND start < ? AND end > ? RETURNING *`,
      JSON.stringify(components),
      JSON.stringify(Status.options.filter(isFailing)),
      period.end,
      period.start,
    );
    for (const { component, start, end, status } of failures.toArray()) {
      this.insert(component, { status, start, end: period.start });
      this.insert(component, {
        status: "operational",
        start: Math.max(start, period.start),
        end: Math.min(end, period.end),
      });
      this.insert(component, { status, start: period.end, end });
    }
  }

  prune(now: number): void {
    this.context.sql.exec("DELETE FROM history WHERE end < ?", now - RETENTION);
    this.cache = undefined;
  }

  private insert(component: string, span: StatusSpan | undefined): void {
    if (!span || duration(span) === 0) return;
    this.context.sql.exec(
      "INSERT INTO history VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET end = max(end, excluded.end)",
      component,
      span.start,
      span.status,
      span.end,
    );
    this.cache = undefined;
  }
}
