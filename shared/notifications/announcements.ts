import type { EvaluatedComponent } from "../incidents/evaluate.ts";
import { isOpen, publicIncident, type StoredIncident } from "../incidents/incidents.ts";
import type { Incident, Maintenance } from "../incidents/model.ts";
import { isFailing } from "../lib/status.ts";
import { disclose } from "../public/disclosure.ts";
import type { Announcement, Notice } from "./notice.ts";

const among = (ids: readonly string[], components: readonly EvaluatedComponent[]) =>
  components.filter(({ id }) => ids.includes(id));

const namesOf = (components: readonly EvaluatedComponent[]) => components.map(({ name }) => name);

/** Only operators hear of drafts, of private components and of why a target fails. */
export function announceIncident(
  incident: StoredIncident,
  before: StoredIncident | undefined,
  components: readonly EvaluatedComponent[],
): Announcement {
  const affected = among(incident.components, components);
  const shown = affected.filter((component) => component.public);
  const isAutomatic = incident.origin === "automatic" && before !== undefined;
  if (
    isAutomatic &&
    affected.length > 0 &&
    affected.every(({ state }) => state.mask?.by === "maintenance") &&
    isOpen(incident)
  )
    return {};

  const typeAfter = (known: StoredIncident | undefined) =>
    !isOpen(incident) && (!known || isOpen(known))
      ? "incident.resolved"
      : known
        ? "incident.updated"
        : "incident.opened";
  const newsSince = (known: StoredIncident | undefined, { updates }: Incident) =>
    updates.find(({ id }) => !known?.updates.some((update) => update.id === id))?.body;
  const disclosed = disclose(incident, new Map(affected.map((component) => [component.id, component])));
  const knownInPublic = before?.draft ? undefined : before;
  return {
    operators: {
      type: typeAfter(before),
      news: newsSince(before, incident),
      incident: publicIncident(incident, () => true),
      componentNames: namesOf(affected),
      draft: incident.draft,
      reasons: affected.filter(({ observed }) => isFailing(observed)).map(({ name, reason }) => `${name}: ${reason}`),
    },
    public: disclosed && {
      type: typeAfter(knownInPublic),
      news: newsSince(knownInPublic, disclosed),
      incident: disclosed,
      componentNames: namesOf(shown),
    },
  };
}

export function announceMaintenance(
  maintenance: Maintenance,
  components: readonly EvaluatedComponent[],
  news?: string,
): Announcement {
  const affected = among(maintenance.components, components);
  const notice = (named: EvaluatedComponent[]): Notice => ({
    type: news === undefined ? "maintenance.scheduled" : "maintenance.updated",
    news,
    maintenance: { ...maintenance, components: named.map(({ id }) => id) },
    componentNames: namesOf(named),
  });
  const shown = affected.filter((component) => component.public);
  return { operators: notice(affected), public: shown.length > 0 ? notice(shown) : undefined };
}
