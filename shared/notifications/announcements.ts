import type { EvaluatedComponent } from "../incidents/evaluate.ts";
import { isOpen, type StoredIncident } from "../incidents/incidents.ts";
import type { Incident } from "../incidents/model.ts";
import { byComponentId, incidentInWords, operatorIncident, operatorNaming } from "../incidents/wording.ts";
import { isFailing } from "../lib/status.ts";
import { disclose } from "../public/disclosure.ts";
import type { Announcement, Notice } from "./notice.ts";

const among = (ids: readonly string[], components: readonly EvaluatedComponent[]) =>
  components.filter(({ id }) => ids.includes(id));

const namesOf = (components: readonly EvaluatedComponent[]) => components.map(({ name }) => name);

const MOST_CAUSES_SENT = 10;

/** Only operators hear of drafts, of internal notes, of private components and of why a target fails. */
export function announceIncident(
  incident: StoredIncident,
  before: StoredIncident | undefined,
  components: readonly EvaluatedComponent[],
): Announcement {
  const affected = among(incident.components, components);
  const isInMaintenance = affected.length > 0 && affected.every(({ state }) => state.mask?.by === "maintenance");
  const isMuted = isInMaintenance && before !== undefined && incident.origin === "automatic" && isOpen(incident);
  if (isMuted || incident.version === before?.version) return {};

  const typeAfter = (known: StoredIncident | undefined) => {
    if (!isOpen(incident) && (!known || isOpen(known))) return "incident.resolved";
    return known ? "incident.updated" : "incident.opened";
  };
  const addedSince = <Update extends { id: string }>(known: StoredIncident | undefined, updates: Update[]) =>
    updates.find(({ id }) => ![...(known?.updates ?? []), ...(known?.notes ?? [])].some((each) => each.id === id));

  const byId = byComponentId(components);
  const added = addedSince(before, operatorIncident(incident, byId).updates);
  const operators: Notice = {
    type: typeAfter(before),
    news: added?.body,
    note: added?.internal && (added.origin === "automatic" ? "monitoring" : "person"),
    incident: incidentInWords(incident, operatorNaming(byId)),
    componentNames: namesOf(affected),
    draft: incident.draft,
    reasons: affected.filter(({ observed }) => isFailing(observed)).map(({ name, reason }) => `${name}: ${reason}`),
    cause: incident.cause.slice(0, MOST_CAUSES_SENT),
  };

  const disclosed = disclose(incident, byId);
  const knownInPublic = before?.draft ? undefined : before;
  const isSame = (known: Incident | undefined) => JSON.stringify(known) === JSON.stringify(disclosed);
  if (!disclosed || isSame(knownInPublic && disclose(knownInPublic, byId))) return { operators };
  return {
    operators,
    public: {
      type: typeAfter(knownInPublic),
      news: addedSince(knownInPublic, disclosed.updates)?.body,
      incident: disclosed,
      componentNames: namesOf(affected.filter((component) => component.public)),
    },
  };
}
