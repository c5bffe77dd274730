import type { DeliveryFigures, Deployment, DeploymentSource, Outcome } from "../../../shared/deployments/model.ts";
import { isFailure } from "../../../shared/deployments/model.ts";
import { plural } from "../../../shared/lib/text.ts";
import { SECOND } from "../../../shared/lib/time.ts";
import { formatDuration } from "../../../shared/public/views/parts/format.ts";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import { listed, periodInWords } from "../parts/words.ts";

import { timelineEntries } from "./entries.ts";

/** Only a deployment that was seen to land is green. */
export const OUTCOME_LABELS: Record<Outcome, { word: string; tone: Tone }> = {
  landed: { word: "Landed", tone: "good" },
  unverified: { word: "Not verified", tone: "muted" },
  pending: { word: "Rolling out", tone: "info" },
  running: { word: "Running", tone: "info" },
  paused: { word: "Paused", tone: "warn" },
  failed: { word: "Failed", tone: "bad" },
  aborted: { word: "Aborted", tone: "poor" },
  superseded: { word: "Superseded", tone: "muted" },
};

/** Why it has not landed: what the workloads show, or else what the sender said. */
export function explanationOf({ outcome, phase, landing, message }: Deployment): string | undefined {
  if (outcome === "landed" || outcome === "unverified") return undefined;
  const seen = landing.state === "unknown" ? undefined : landing.reason;
  return isFailure(phase) && landing.state !== "failed" ? message : (seen ?? message);
}

export const SOURCE_NAMES: Record<DeploymentSource, string> = {
  argocd: "Argo CD",
  rollouts: "Argo Rollouts",
  flux: "Flux",
  generic: "Pipeline",
  kubernetes: "Kubernetes",
};

export const placeOf = ({ cluster, destination }: Deployment): string => cluster ?? destination ?? "no known cluster";

/** Most deployments take a minute or two, where the seconds matter. */
export function formatSeconds(seconds: number): string {
  const whole = Math.round(seconds);
  const rest = whole > 60 && whole < 600 && whole % 60 > 0 ? ` ${whole % 60} s` : "";
  return formatDuration(whole * SECOND) + rest;
}

export function timelineInWords(listing: Deployment[], days: number, hasMore: boolean): string {
  if (listing.length === 0) return `No deployment in the last ${periodInWords(days)} matches.`;
  // As in the metrics, a Rollout that a sync started is part of that sync.
  const deployments = timelineEntries(listing, []).flatMap((entry) =>
    "deployment" in entry ? [entry.deployment] : [],
  );
  const counts = Object.entries(OUTCOME_LABELS)
    .map(([outcome, { word }]) => ({ word, count: deployments.filter((each) => each.outcome === outcome).length }))
    .filter(({ count }) => count > 0)
    .map(({ word, count }) => `${count} ${word.toLowerCase()}`);
  const all = plural(deployments.length, "deployment");
  return `${hasMore ? `The latest ${all}` : `${all} in the last ${periodInWords(days)}`}: ${listed(counts)}.`;
}

type Measure = DeliveryFigures[keyof DeliveryFigures];

export function formatMeasure({ value, unit }: Measure): string | undefined {
  if (value === undefined) return undefined;
  if (unit === "seconds") return formatSeconds(value);
  const figure = (number: number) => number.toLocaleString("en", { maximumSignificantDigits: number < 10 ? 2 : 3 });
  return unit === "fraction" ? `${figure(value * 100)}%` : `${figure(value)} a day`;
}

export function metricsInWords({ frequency, failureRate }: DeliveryFigures, days: number): string {
  if (failureRate.sampleSize === 0) return `No deployment finished in the last ${periodInWords(days)}.`;
  const failed =
    failureRate.failures === 0 ? "None failed." : `${failureRate.failures} failed, or ${formatMeasure(failureRate)}.`;
  const unverified = frequency.unverified > 0 ? `, ${frequency.unverified} of them not verified` : "";
  return `${plural(frequency.sampleSize, "deployment")} succeeded in the last ${periodInWords(days)}${unverified}. ${failed}`;
}
