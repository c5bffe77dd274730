import type { Evaluation } from "../../../shared/journal/state.ts";
import { isFailing, Status } from "../../../shared/lib/status.ts";
import { duration, type Interval } from "../../../shared/lib/time.ts";
import { type ComponentState, openSpan } from "../../../shared/status/component-state.ts";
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

const STATES_KEY = "tracks";

/**
 * Status over time. A span becomes a row when it ends. Until then it is part of its component's state, and the states
 * of all components are stored as one value.
 */
export class StatusHistory {
  /** Rises when the rows of most components change at once. */
  rewrites = 0;
  private cache: { generation: number; spans: Map<string, StatusSpan[]> } | undefined;

  constructor(private readonly context: JournalContext) {}

  componentStates(): Map<string, ComponentState> {
    return new Map(getLong<[string, ComponentState][]>(this.context.kv, STATES_KEY));
  }

  /** The finished spans, which may overlap. */
  spansOf(component: string): StatusSpan[] {
    const generation = this.context.generation();
    if (this.cache?.generation !== generation) this.cache = { generation, spans: new Map() };
    let spans = this.cache.spans.get(component);
    if (!spans) {
      const query = "SELECT status, start, end FROM history WHERE component = ?";
      spans = this.context.sql.exec<Omit<Row, "component">>(query, component).toArray();
      this.cache.spans.set(component, spans);
    }
    return spans;
  }

  save({ components, history }: Evaluation): void {
    for (const [id, spans] of history) for (const span of spans) this.insert(id, span);
    putLong(
      this.context.kv,
      STATES_KEY,
      components.map(({ id, state }) => [id, state]),
    );
  }

  /** Splits every open span at `now` and stores the first part, so that the table holds all history so far. */
  flush(now: number): void {
    this.rewrites++;
    const states = this.componentStates();
    for (const [id, state] of states) {
      const span = openSpan(state, now);
      this.insert(id, span);
      state.open = span && { ...span, start: span.end };
    }
    putLong(this.context.kv, STATES_KEY, [...states]);
  }

  /** Records a period's failures as operational time, after a person has deleted its incident as false. */
  clearFailures(components: readonly string[], period: Interval, now: number): void {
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
      this.cache?.spans.delete(component);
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
    const { sql } = this.context;
    const pruned = sql.exec<Row>(
      "DELETE FROM history WHERE end < ? RETURNING component",
      now - this.context.config.retention,
    );
    this.rewrites++;
    for (const { component } of pruned) this.cache?.spans.delete(component);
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
    this.cache?.spans.delete(component);
  }
}
