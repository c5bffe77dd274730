import * as z from "zod";
import { Maintenance } from "../incidents/maintenance-model.ts";
import { Incident } from "../incidents/model.ts";
import type { Language } from "../languages/languages.ts";
import { type Translator, translatorFor } from "../languages/translator.ts";
import { isDefined } from "../lib/collections.ts";
import type { Month } from "../lib/days.ts";
import { Status } from "../lib/status.ts";
import { Time } from "../lib/time.ts";
import { PublicComponent, type UptimeReport } from "../status/model.ts";
export const StatusReport = z
  .object({
    status: Status,
    updatedAt: Time,
    components: z.array(PublicComponent),
    incidents: z.array(Incident).describe("Unresolved, newest first."),
    maintenance: z.array(Maintenance).describe("Running, and the next occurrence of each window."),
  })
  .meta({ id: "StatusReport" });
export type StatusReport = z.infer<typeof StatusReport>;
/** The page's own text and look, all of it from the config. */
export interface Branding {
  title: string;
  description?: string;
  notice?: string;
  url?: string;
  logo?: string;
  accent?: string;
  links: { title: string; url: string }[];
  timeZone: string;
  languages: Language[];
  /** Whether visitors can subscribe by email. */
  offersEmail?: boolean;
}
/** Everything that an anonymous visitor may learn, as it stands at one moment. */
export interface PublicView {
  now: number;
  page: Branding;
  /** The language of this answer. */
  t: Translator;
  /** The query of the page's address, with its `?`. */
  search?: string;
  /** Milliseconds between refreshes, and until data is too old to trust. */
  refresh: number;
  staleAfter: number;
  report: StatusReport;
  /** The months of which there is history, oldest first. The last is this month. */
  months(): Month[];
  /** By component id, its uptime in each of these months. A month that was not observed has none. */
  uptimeByMonth(months: readonly Month[]): Map<string, (number | undefined)[]>;
  /** Resolved ones too, newest first. */
  incidents: Incident[];
  /** Past, running and coming occurrences, by start. */
  maintenance: Maintenance[];
  /** Of every component, or of the one with that id. */
  uptime(days: number, id?: string): UptimeReport;
}

export const incidentUrl = (base: string, id: string): string => `${base}/incidents/${encodeURIComponent(id)}`;
export const incidentPath = (id: string): string => incidentUrl("", id);
export const componentPath = (id: string): string => `/components/${encodeURIComponent(id)}`;

/** A path with `lang` added to its query. */
export function pathIn(language: Language, path: string): string {
  const [address = "", fragment] = path.split("#");
  return `${address}${address.includes("?") ? "&" : "?"}lang=${language}${fragment ? `#${fragment}` : ""}`;
}

/** A link to another public page. It keeps the language if the reader chose one, and else leaves it to the browser. */
export const linkFrom = ({ t, search = "" }: PublicView, path: string): string =>
  /[?&]lang=/.test(search) ? pathIn(t.language, path) : path;

/** A feed is in the built-in English unless its address names a language, whatever the reader's software prefers. */
export const feedLinkFrom = ({ t }: PublicView, path: string): string =>
  t === translatorFor("en") ? path : pathIn(t.language, path);

/** A component that has left the page has no name, and is left out. */
export const componentNames = ({ report }: PublicView, ids: readonly string[]): string[] =>
  ids.map((id) => report.components.find((component) => component.id === id)?.name).filter(isDefined);
