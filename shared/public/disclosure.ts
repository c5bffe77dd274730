import { automaticBody, occasionOf, titleOf } from "../incidents/automatic-text.ts";
import { publicIncident, type StoredIncident } from "../incidents/incidents.ts";
import type { Incident } from "../incidents/model.ts";
import type { ComponentTargets } from "../status/components.ts";

type Named = Pick<ComponentTargets, "name" | "public">;

/**
 * What the public may see of an incident, if anything. Monitoring wrote the names that were public at the time, so its
 * words are made again when one no longer is. What a person wrote or published stands.
 */
export function disclose(incident: StoredIncident, components: ReadonlyMap<string, Named>): Incident | undefined {
  if (incident.draft) return undefined;
  const visible = publicIncident(incident, (id) => components.get(id)?.public === true);
  if (visible.components.length === incident.components.length) return visible;

  const { origin, pinned, impact, updates } = incident;
  const isPrivate = incident.components.every((id) => components.get(id)?.public === false);
  if (isPrivate && origin === "automatic" && !pinned.includes("draft")) return undefined;

  // One that a person has reopened counts as manual, and still holds monitoring's words.
  const beganAutomatically = origin === "automatic" || updates.some(({ body }) => occasionOf(body) === "opened");
  if (!beganAutomatically) return visible;
  const members = visible.components.flatMap((id) => components.get(id) ?? []);
  return {
    ...visible,
    title: pinned.includes("title") ? incident.title : titleOf(impact, members),
    updates: updates.map((update) => {
      const occasion = occasionOf(update.body);
      return occasion ? { ...update, body: automaticBody(occasion, occasion === "opened" ? members : []) } : update;
    }),
  };
}
