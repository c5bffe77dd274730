import type { Config } from "../config/config.ts";
import type { EvaluatedComponent } from "../incidents/evaluate.ts";
import type { StoredIncident } from "../incidents/incidents.ts";
import type { Incident } from "../incidents/model.ts";
import type { Occurrence } from "../incidents/occurrences.ts";
import { byComponentId } from "../incidents/wording.ts";
import { type Status, worse } from "../lib/status.ts";
import { holdsUntil } from "../status/component-state.ts";
import type { PublicComponent } from "../status/model.ts";
import type { PublicLatency } from "../status/response-times.ts";
import type { StatusSpan } from "../status/uptime.ts";
import { historiesThatFit, incidentsThatFit, maintenanceThatFits } from "./budget.ts";
import { type Disclosures, discloseAll } from "./disclosure.ts";
import type { Branding } from "./report.ts";
import { type AutomaticParts, automaticParts } from "./translation.ts";

/**
 * The allow-list. Every anonymous response is made from this and from nothing else, and it is built field by field
 * from text that an operator chose to publish.
 */
export interface PublicModel {
  /** The config that it was built under. */
  fingerprint: string;
  /** Rises with each model that the Journal publishes. */
  number: number;
  publishedAt: number;
  /** When it may be out of date even though nothing new was observed. */
  expiresAt: number;
  observedAt: number;
  collectingUntil: number;
  components: {
    component: PublicComponent;
    freshUntil: number;
    whenStale: Status;
    /** Flat, and up to `publishedAt`. */
    history: StatusSpan[];
    /** Kept apart from `component`, because a change in it is no reason to publish at once. */
    latency?: PublicLatency;
  }[];
  /** In English, as the JSON has them. */
  incidents: Incident[];
  /** By incident id, to write monitoring's text in other words. Absent if the config asks for no others. */
  automatic?: Record<string, AutomaticParts>;
  maintenance: Occurrence[];
}

export interface PublicSource extends Omit<PublicModel, "components" | "incidents" | "automatic" | "maintenance"> {
  components: readonly EvaluatedComponent[];
  incidents: readonly StoredIncident[];
  maintenance: readonly Occurrence[];
  /** By component id, for those with `showLatency`. */
  latencies?: ReadonlyMap<string, PublicLatency | undefined>;
  /** See `isTranslated`. */
  translated?: boolean;
  disclosures?: Disclosures;
  historyOf(component: string): StatusSpan[];
}

export function publicModel(source: PublicSource): PublicModel {
  const { fingerprint, number, publishedAt, expiresAt, observedAt, collectingUntil } = source;
  const shown = source.components.filter((component) => component.public);
  const ids = new Set(shown.map(({ id }) => id));
  const byId = byComponentId(source.components);
  const histories = historiesThatFit(shown.map(({ id }) => source.historyOf(id)));
  const maintenance = source.maintenance
    // Only imported maintenance can name no component at all. It concerns the whole page.
    .filter(({ components }) => components.length === 0 || components.some((id) => ids.has(id)))
    .map(({ id, window, title, body, components, start, end, updatedAt }) => {
      return { id, window, title, body, components: components.filter((each) => ids.has(each)), start, end, updatedAt };
    });
  const incidents = incidentsThatFit(discloseAll(source.incidents, byId, source.disclosures));
  const disclosed = new Set(incidents.map(({ id }) => id));
  const translatable = source.translated ? source.incidents.filter(({ id }) => disclosed.has(id)) : undefined;
  return {
    fingerprint,
    number,
    publishedAt,
    expiresAt,
    observedAt,
    collectingUntil,
    components: shown.map(
      ({ id, name, group, description, status, regions, asReported, capacity, state, imposed }, index) => ({
        component: { id, name, group, description, status, regions, asReported, capacity },
        freshUntil: holdsUntil(state),
        whenStale: worse("unknown", imposed ?? "unknown"),
        history: histories[index] ?? [],
        latency: source.latencies?.get(id),
      }),
    ),
    incidents,
    automatic: translatable && Object.fromEntries(translatable.map((each) => [each.id, automaticParts(each, byId)])),
    maintenance: maintenanceThatFits(maintenance, publishedAt),
  };
}

/** For when neither KV nor the Journal answers: the configured names, all unknown. */
export function blankModel(config: Config, now: number): PublicModel {
  const named = [
    ...config.components.filter((component) => component.public),
    ...config.clusters.flatMap(({ id, publicName, group }) =>
      id && publicName ? [{ id, name: publicName, group }] : [],
    ),
  ];
  return {
    fingerprint: "",
    number: 0,
    publishedAt: now,
    expiresAt: now,
    observedAt: now,
    collectingUntil: 0,
    components: named.map(({ id, name, group }) => ({
      component: { id, name, group, status: "unknown" },
      freshUntil: 0,
      whenStale: "unknown",
      history: [],
    })),
    incidents: [],
    maintenance: [],
  };
}

/** Whether the public may be shown anything but the built-in English. */
export const isTranslated = ({ languages, translations }: Config): boolean =>
  languages.some((language) => language !== "en" || translations[language]);

export function brandingOf(config: Config): Branding {
  const { title, description, notice, url, logo, accent, links, timeZone, languages } = config;
  return {
    title,
    description,
    notice,
    url,
    logo,
    accent,
    links,
    timeZone,
    languages,
    offersEmail: config.email !== undefined,
  };
}
