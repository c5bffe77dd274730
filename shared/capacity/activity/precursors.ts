import type { Precursor } from "../../incidents/model.ts";
import { type Interval, iso } from "../../lib/time.ts";
import type { LoggedEntry } from "./entry.ts";
import { describeEpisode, type EpisodeGroup, groupIntoEpisodes } from "./episodes.ts";

const MOST_PRECURSORS = 10;

/** The episodes in a period that removed capacity or failed to add it. Newest first. */
export function precursorsIn(log: readonly LoggedEntry[], { start, end }: Interval, cluster: string): Precursor[] {
  return groupIntoEpisodes(log)
    .filter((episode) => couldHurt(episode) && episode.decisive.at >= start && episode.decisive.at <= end)
    .slice(0, MOST_PRECURSORS)
    .map((episode) => {
      const { id, summary } = describeEpisode(episode);
      return { type: "capacity", id, cluster, at: iso(episode.decisive.at), summary };
    });
}

function couldHurt({ type, state, decisive }: EpisodeGroup): boolean {
  if (decisive.guessed) return false;
  if (type === "provision") return state === "failed" || state === "blocked" || state === "ended";
  return state !== "blocked";
}
