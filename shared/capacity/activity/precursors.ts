import type { Precursor } from "../../incidents/model.ts";
import { type Interval, iso } from "../../lib/time.ts";
import type { LoggedEntry } from "./entry.ts";
import { describeThread, type Thread, threadsOf } from "./episodes.ts";

const MOST_PRECURSORS = 10;

/** What took capacity away during a period, or kept it from coming. Newest first. */
export function precursorsIn(log: readonly LoggedEntry[], { start, end }: Interval, cluster: string): Precursor[] {
  return threadsOf(log)
    .filter((thread) => couldHurt(thread) && thread.decisive.at >= start && thread.decisive.at <= end)
    .slice(0, MOST_PRECURSORS)
    .map((thread) => {
      const { id, summary } = describeThread(thread);
      return { type: "capacity", id, cluster, at: iso(thread.decisive.at), summary };
    });
}

function couldHurt({ type, state, decisive }: Thread): boolean {
  if (decisive.guessed) return false;
  if (type === "provision") return state === "failed" || state === "blocked" || state === "ended";
  return state !== "blocked";
}
