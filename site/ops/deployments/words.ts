import type { DeliveryFigures, Deployment, DeploymentSource, Phase } from "../../../shared/deployments/model.ts";
import { plural } from "../../../shared/lib/text.ts";
import { SECOND } from "../../../shared/lib/time.ts";
import { formatDuration } from "../../../shared/public/views/parts/format.ts";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import { listed, periodInWords } from "../parts/words.ts";

import { timelineEntries } from "./entries.ts";

export const PHASE_TONES: Record<Phase, Tone> = {
  running: "info",
  paused: "warn",
  succeeded: "good",
  failed: "bad",
  aborted: "poor",
  superseded: "muted",
};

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
  const counts = Object.keys(PHASE_TONES)
    .map((phase) => ({ phase, count: deployments.filter((each) => each.phase === phase).length }))
    .filter(({ count }) => count > 0)
    .map(({ phase, count }) => `${count} ${phase}`);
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
  return `${plural(frequency.sampleSize, "deployment")} succeeded in the last ${periodInWords(days)}. ${failed}`;
}
