import { type DeploymentRecord, deploysRevision } from "../../../shared/deployments/fold.ts";
import { type DeploymentQuery, type Outcome, outcomeOf, type Phase } from "../../../shared/deployments/model.ts";
import { DomainError } from "../../../shared/lib/errors.ts";
import { decodeCursor, type Page, toPage } from "../../../shared/lib/paging.ts";
import { parseTime } from "../../../shared/lib/time.ts";
import type { SlicedWork } from "../slices.ts";
import { LANDING, type LandedRow, PLACE, RECORD, readWithLanding } from "./records.ts";

const SEARCHED = ["application", "cluster", "destination", "revisions", "images", "actor", "message"]
  .map((field) => `coalesce(${RECORD} ->> '${field}', '')`)
  .join(" || ' ' || ");

const CONDITIONS = {
  application: "application = ?",
  phase: "phase = ?",
  cluster: `${PLACE} = ?`,
  source: "source = ?",
  // Only narrows the search. `deploysRevision` decides.
  revision: `instr(lower(${RECORD}), lower(substr(?, 1, 7)))`,
  q: `NOT EXISTS (SELECT 1 FROM json_each(?) WHERE instr(lower(${SEARCHED}), lower(value)) = 0)`,
};
export type Filter = Partial<Record<keyof typeof CONDITIONS, string>> & { since?: number; until?: number };

/** The outcomes that only one phase can have. */
const PHASE_OF: Partial<Record<Outcome, Phase>> = {
  running: "running",
  paused: "paused",
  aborted: "aborted",
  landed: "succeeded",
  unverified: "succeeded",
  pending: "succeeded",
};

const ROWS_A_SLICE = 600;

type Position = [startedAt: number, id: string];

/** The filter whose index leaves the fewest rows. Most deployments succeed, so that phase narrows little. */
function indexedBy({ application, phase, cluster }: Filter) {
  if (application !== undefined) return "application";
  if (phase !== undefined && (phase !== "succeeded" || cluster === undefined)) return "phase";
  return cluster === undefined ? undefined : "cluster";
}

/**
 * The matching records in order of their start. It walks one index and tests the other filters on the rows that it
 * meets. After every `ROWS_A_SLICE` of those it gives `undefined`, and the caller may then let others run.
 */
export function* scanRecords(
  sql: SqlStorage,
  filter: Filter,
  order: "ASC" | "DESC",
  { after, expected = ROWS_A_SLICE }: { after?: Position; expected?: number } = {},
): Generator<DeploymentRecord | undefined> {
  const { since = 0, until = Number.MAX_SAFE_INTEGER } = filter;
  const key = indexedBy(filter);
  const tested = (Object.keys(CONDITIONS) as (keyof typeof CONDITIONS)[]).filter(
    (name) => name !== key && filter[name] !== undefined,
  );
  const matches = ["TRUE", ...tested.map((name) => CONDITIONS[name])].join(" AND ");
  const query = `
    SELECT started_at, id, iif(${matches}, ${RECORD}, NULL) AS record, ${LANDING}
    FROM deployments INDEXED BY deployments_in_order${key ? `_by_${key}` : ""}
    WHERE ${key ? CONDITIONS[key] : "TRUE"} AND started_at >= ? AND started_at < ?
      AND (started_at != ? OR id ${order === "ASC" ? ">" : "<"} ?)
    ORDER BY started_at ${order}, id ${order} LIMIT ?`;
  const values = [...tested.map((name) => filter[name]), ...(key ? [filter[key]] : [])];

  for (let limit = expected; ; limit = ROWS_A_SLICE) {
    const [time, id] = after ?? [-1, ""];
    const period =
      order === "ASC" ? [Math.max(since, time), until] : [since, Math.min(until, after ? time + 1 : until)];
    const rows = sql
      .exec<Omit<LandedRow, "record"> & { started_at: number; id: string; record: string | null }>(
        query,
        ...values,
        ...period,
        time,
        id,
        limit,
      )
      .toArray();
    for (const { record, landing } of rows) if (record !== null) yield readWithLanding({ record, landing });
    const last = rows.at(-1);
    if (!last || rows.length < limit) return;
    after = [last.started_at, last.id];
    yield undefined;
  }
}

/** Newest first. A change that a sender reported too is listed only as the sender's deployment. */
export function* pageOfRecords(sql: SqlStorage, query: DeploymentQuery): SlicedWork<Page<DeploymentRecord>> {
  const { limit, cursor, since, until, q, outcome, phase = outcome && PHASE_OF[outcome], ...rest } = query;
  const filter = {
    ...rest,
    phase,
    q: JSON.stringify(q?.split(/\s+/)),
    since: parseTime(since),
    until: parseTime(until),
  };
  const after = cursor ? positionOf(cursor) : undefined;
  const records: DeploymentRecord[] = [];
  for (const record of scanRecords(sql, filter, "DESC", { after, expected: 2 * (limit + 1) })) {
    if (!record) yield;
    else if (isListed(record, query) && records.push(record) > limit) break;
  }
  return toPage(records, limit, ({ startedAt, id }) => `${startedAt} ${id}`);
}

const isListed = (record: DeploymentRecord, { outcome, revision }: DeploymentQuery) =>
  !record.duplicateOf &&
  (!outcome || outcomeOf(record) === outcome) &&
  (!revision || deploysRevision(record, revision));

function positionOf(cursor: string): Position {
  const [, time, id] = /^(\d+) (\w+)$/.exec(decodeCursor(cursor)) ?? [];
  if (time && id) return [Number(time), id];
  throw new DomainError("cursor_invalid", "The cursor is from another list. Start again without it.");
}
