import { SECOND } from "../lib/time.ts";
import { type DeploymentRecord, durationOf } from "./fold.ts";
import { type Outcome, outcomeOf } from "./model.ts";

/** What was deployed, and where. Most deployments of one object have all of this in common. */
export type Deployed = Pick<DeploymentRecord, "source" | "ref" | "application" | "cluster" | "destination" | "ties">;

/** A tuple, because a year holds hundreds of thousands, and the names of fields would be most of their JSON. */
type Entry = [
  deployed: number,
  id: string,
  outcome: Outcome,
  startedAt: number,
  elapsedMs: number,
  duration: number | null,
  leadTime: number | null,
  countsThrough: string | null,
  isRollback: boolean,
];

/**
 * All that the delivery metrics need to know of some deployments. Summaries are stored, so a change to what they
 * hold, or to `outcomeOf`, needs a migration that deletes them.
 */
export interface DeploymentSummary {
  /** Each distinct `Deployed` as JSON, so that a reader parses it once for all summaries. An entry gives its index. */
  deployed: string[];
  entries: Entry[];
}

/** Takes deployments oldest first, each with its landing. */
export function summarise(records: readonly DeploymentRecord[]): DeploymentSummary {
  const indexes = new Map<string, number>();
  const entries = records.map((record): Entry => {
    const { source, ref, application, cluster, destination, ties } = record;
    const deployed = JSON.stringify({ source, ref, application, cluster, destination, ties } satisfies Deployed);
    const index = indexes.get(deployed) ?? indexes.size;
    indexes.set(deployed, index);

    const { id, startedAt, finishedAt, landing, committedAt } = record;
    const endedAt = Math.max(finishedAt ?? startedAt, landing?.at ?? 0);
    return [
      index,
      id,
      outcomeOf(record),
      startedAt,
      endedAt - startedAt,
      durationOf(record) ?? null,
      committedAt === undefined ? null : Math.max(0, endedAt - committedAt) / SECOND,
      // A Rollout that a sync started, and a change that a sender reported too, count through that other deployment.
      record.duplicateOf ?? record.parentId ?? null,
      record.rollback === true,
    ];
  });
  return { deployed: [...indexes.keys()], entries };
}
