import type { StoredIncident } from "../incidents/incidents.ts";
import type { Incident } from "../incidents/model.ts";
import { incidentInWords, type KnownComponents, publicNameOf } from "../incidents/wording.ts";

/**
 * What the public may see of an incident, if anything. Monitoring's text names only the components that are public
 * now. What a person wrote is shown as they wrote it.
 */
export function disclose(incident: StoredIncident, components: KnownComponents): Incident | undefined {
  if (incident.draft) return undefined;
  const wasPublishedByPerson = incident.origin === "manual" || incident.pinned.includes("draft");
  const isAllPrivate =
    incident.components.length > 0 && incident.components.every((id) => components.get(id)?.public === false);
  if (isAllPrivate && !wasPublishedByPerson) return undefined;

  const isPublic = (id: string) => components.get(id)?.public === true;
  const worded = incidentInWords(incident, {
    nameOf: (subject) => publicNameOf(subject, components),
    showsAsWritten: incident.components.every(isPublic),
  });
  return { ...worded, components: worded.components.filter(isPublic) };
}
