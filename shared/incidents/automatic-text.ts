import { escapeMarkdown } from "../lib/markdown.ts";
import type { ComponentTargets } from "../status/components.ts";
import type { Impact } from "./model.ts";

type Named = Pick<ComponentTargets, "name" | "public">;

const MOST_NAMES = 3;

export const TROUBLE: Record<Impact, string> = {
  none: "Problem",
  minor: "Degraded performance",
  major: "Partial outage",
  critical: "Major outage",
};

/** The only automatic updates that name components. */
const OPENINGS = { opened: "Monitoring found a problem with ", widened: "This also affects " };
type Occasion = keyof typeof OPENINGS;

/** A draft may be published as it stands, so even a draft names only what is public. */
function namesOf(components: readonly Named[]): string {
  const names = components.flatMap((component) => (component.public ? [component.name] : []));
  if (names.length === 0) return "an internal service";
  const listed =
    names.length > MOST_NAMES ? [...names.slice(0, MOST_NAMES - 1), `${names.length - MOST_NAMES + 1} others`] : names;
  return new Intl.ListFormat("en-GB").format(listed);
}

export const titleOf = (impact: Impact, components: readonly Named[]) => `${TROUBLE[impact]}: ${namesOf(components)}`;

export const automaticBody = (occasion: Occasion, components: readonly Named[]) =>
  `${OPENINGS[occasion]}${escapeMarkdown(namesOf(components))}.`;

/** Which of those an update is, if either. */
export const occasionOf = (body: string): Occasion | undefined =>
  body.startsWith(OPENINGS.opened) ? "opened" : body.startsWith(OPENINGS.widened) ? "widened" : undefined;
