import type { StoredIncident } from "../incidents/incidents.ts";
import type { Incident } from "../incidents/model.ts";
import { incidentInWords, type KnownComponents, publicNameOf } from "../incidents/wording.ts";
import { digest } from "../lib/hash.ts";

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

/** A cache of each incident's public form. `names` is a digest of the component names that it was worded with. */
export type Disclosures = WeakMap<StoredIncident, { names: string; disclosed: Incident | undefined }>;

/** An incident is worded again only if it has changed, or what the public may know of any component has. */
export function discloseAll(
  incidents: readonly StoredIncident[],
  components: KnownComponents,
  known: Disclosures = new WeakMap(),
): Incident[] {
  const names = digest(
    [...components].map(([id, { name, public: isPublic, state }]) => {
      return [id, name, isPublic, state?.regions?.map((region) => [region.name, region.clusters])];
    }),
    32,
  );
  return incidents.flatMap((incident) => {
    if (known.get(incident)?.names !== names) known.set(incident, { names, disclosed: disclose(incident, components) });
    return known.get(incident)?.disclosed ?? [];
  });
}
