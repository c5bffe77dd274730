import type { Application, ApplicationInCluster } from "../../../shared/applications/model.ts";
import type { LandingState } from "../../../shared/deployments/model.ts";
import { plural } from "../../../shared/lib/text.ts";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import { listed } from "../parts/words.ts";

type Standing = LandingState | "behind";

/** Worst first. */
export const STANDINGS: Record<Standing, { word: string; tone: Tone }> = {
  failed: { word: "Failed", tone: "bad" },
  unknown: { word: "Not verified", tone: "muted" },
  pending: { word: "Rolling out", tone: "info" },
  behind: { word: "Behind", tone: "warn" },
  landed: { word: "Landed", tone: "good" },
};

export const standingOf = ({ state, behind }: ApplicationInCluster): Standing =>
  state === "landed" && behind ? "behind" : state;

export const rankOf = (cluster: ApplicationInCluster): number => Object.keys(STANDINGS).indexOf(standingOf(cluster));

export const worstRankOf = ({ clusters }: Application): number => Math.min(...clusters.map(rankOf));

export function applicationsInWords(applications: Application[], hasMore: boolean): string {
  if (applications.length === 0) return "No application was found.";
  const all = `${hasMore ? "The first " : ""}${plural(applications.length, "application")}`;
  const counts = Object.values(STANDINGS).flatMap(({ word }, rank) => {
    const count = applications.filter((each) => worstRankOf(each) === rank).length;
    return count > 0 ? [`${count} ${word.toLowerCase()}${word === "Landed" ? " everywhere" : ""}`] : [];
  });
  return `${all}: ${listed(counts)}.`;
}
