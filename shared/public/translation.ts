import { bodyIn, type NamedText, namedText, titleIn } from "../incidents/automatic-text.ts";
import { isOpen, type StoredIncident } from "../incidents/incidents.ts";
import type { Incident } from "../incidents/model.ts";
import { type KnownComponents, publicNameOf } from "../incidents/wording.ts";
import type { Translator } from "../languages/translator.ts";
import type { PublicView } from "./report.ts";

/** The parts of an incident that monitoring wrote. It holds public names only, and no component or cluster id. */
export interface AutomaticParts {
  title?: NamedText;
  /** By update id. */
  updates: Record<string, NamedText>;
}

export function automaticParts({ title, updates }: StoredIncident, components: KnownComponents): AutomaticParts {
  const named = (text: StoredIncident["title"]) =>
    typeof text === "string"
      ? undefined
      : namedText(text, { nameOf: (subject) => publicNameOf(subject, components), showsAsWritten: false });
  const automatic = updates.flatMap(({ id, text }) => {
    const parts = named(text);
    return parts ? [[id, parts] as const] : [];
  });
  return { title: named(title), updates: Object.fromEntries(automatic) };
}

/** Rewrites what monitoring wrote. What people wrote stays as written. */
export function incidentIn(t: Translator, incident: Incident, parts: AutomaticParts | undefined): Incident {
  if (!parts) return incident;
  const texts = new Map(Object.entries(parts.updates));
  return {
    ...incident,
    title: parts.title ? titleIn(t, parts.title) : incident.title,
    updates: incident.updates.map((update) => {
      const text = texts.get(update.id);
      return text ? { ...update, body: bodyIn(t, text) } : update;
    }),
  };
}

/** `automatic` is the public model's, by incident id. */
export function viewIn(t: Translator, view: PublicView, automatic: Record<string, AutomaticParts> = {}): PublicView {
  if (t === view.t) return view;
  const parts = new Map(Object.entries(automatic));
  const incidents = view.incidents.map((incident) => incidentIn(t, incident, parts.get(incident.id)));
  return { ...view, t, incidents, report: { ...view.report, incidents: incidents.filter(isOpen) } };
}
