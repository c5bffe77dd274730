import { groupBy, sortBy } from "../../../shared/lib/collections.ts";
import { plural } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import type { CoverageGap, ResourceSummary } from "../../../shared/resources/answers/model.ts";
import type { Health } from "../../../shared/resources/health.ts";
import { Callout } from "../kit/states.tsx";
import { listed } from "../parts/words.ts";

type ShownGap = Pick<CoverageGap, "state" | "message">;

/** Worst first. */
export const HEALTH_TONES: Record<Health, Tone> = {
  Missing: "bad",
  Degraded: "poor",
  Unknown: "muted",
  Progressing: "info",
  Suspended: "warn",
  Healthy: "good",
};

const HEALTHS = Object.keys(HEALTH_TONES);

export const healthRank = ({ health }: ResourceSummary): number => HEALTHS.indexOf(health);

export const HealthBadge = ({ health }: { health?: Health }) =>
  health ? <Badge tone={HEALTH_TONES[health]}>{health}</Badge> : <Badge>Not read</Badge>;

export function healthInWords(resources: ResourceSummary[], gaps: ShownGap[], noun: string, namespace: string): string {
  const where = namespace ? ` in ${namespace}` : "";
  const unhealthy = resources.filter(({ health }) => health !== "Healthy");
  const all = `${plural(resources.length, noun)}${where}${gaps.length > 0 ? " that could be read" : ""}`;
  if (resources.length === 0)
    return gaps.length > 0 ? `None were found${where} in what could be read.` : `There are none${where}.`;
  if (unhealthy.length === 0) return resources.length === 1 ? `${all}, and it is healthy.` : `All ${all} are healthy.`;
  const counts = [...groupBy(sortBy(unhealthy, healthRank), ({ health }) => health)].map(
    ([health, { length }]) => `${plural(length, "is", "are")} ${health.toLowerCase()}`,
  );
  return `Of ${all}, ${listed(counts)}.`;
}

export const Gaps = ({ gaps }: { gaps: ShownGap[] }) => {
  // The page already says when everything is out of date, and need not repeat it for each kind.
  const messages = gaps.filter(({ state }) => state !== "stale").map(({ message }) => message);
  return messages.length === 0 ? null : (
    <Callout tone="warn" title="This is not everything.">
      <ul>
        {messages.map((message) => (
          <li key={message}>{message}</li>
        ))}
      </ul>
    </Callout>
  );
};
