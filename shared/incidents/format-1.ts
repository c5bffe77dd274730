import * as z from "zod";
import { slug } from "../config/values.ts";
import { iso, Time } from "../lib/time.ts";
import { type AutomaticText, automaticText } from "./automatic-text.ts";
import { StoredIncident, type StoredUpdate } from "./incidents.ts";
import { Impact, IncidentStatus, Origin } from "./model.ts";
import { turningPoints, withTimeline } from "./timeline.ts";

const StoredTime = Time.transform((time) => iso(Date.parse(time)));

/** An incident as format 1 stored it: finished words, with no record of who wrote them. */
const Format1Incident = z.object({
  id: z.string(),
  title: z.string(),
  impact: Impact,
  components: z.array(z.string()),
  startedAt: StoredTime,
  resolvedAt: StoredTime.optional(),
  updatedAt: StoredTime,
  updates: z.array(z.object({ id: z.string(), status: IncidentStatus, body: z.string(), at: StoredTime })).min(1),
  draft: z.boolean(),
  origin: Origin,
  pinned: z.array(z.string()),
});
type Format1Incident = z.infer<typeof Format1Incident>;

/** Every sentence that monitoring wrote in format 1. This is the only place that reads meaning from wording. */
const SENTENCES: [AutomaticText["code"], RegExp, Impact?][] = [
  ["opened", /^Monitoring found a problem with .+\.$/],
  ["widened", /^This also affects .+\.$/],
  ["worsened", /^This is now a degraded performance\.$/, "minor"],
  ["worsened", /^This is now a partial outage\.$/, "major"],
  ["worsened", /^This is now a major outage\.$/, "critical"],
  ["recovered", /^Monitoring shows that service is back to normal\.$/],
  ["unmonitored", /^What this affected is no longer monitored\.$/],
];

/** Converts a stored or exported incident. It reads the same afterwards, with the same times. */
export function incidentFromFormat1(document: unknown): StoredIncident {
  const old = Format1Incident.parse(document);
  const texts = automaticTexts(old);
  const updates = old.updates.map(({ body, ...update }): StoredUpdate => {
    const text = texts.get(update.id);
    return { ...update, text: text ?? body, origin: text ? "automatic" : "manual" };
  });
  const points = turningPoints(updates);
  const resolving = old.resolvedAt ? points.at(-1) : undefined;
  if (resolving && resolving.at !== old.resolvedAt) resolving.endedAt = old.resolvedAt;

  const beganAutomatically = old.origin === "automatic" || texts.size > 0;
  const subjects = old.components.map((id) => ({ id }));
  const incident = withTimeline({
    ...old,
    version: 1,
    title:
      beganAutomatically && !old.pinned.includes("title")
        ? { ...automaticText("title", old.impact, subjects), asWritten: old.title }
        : old.title,
    earlier: [],
    updates,
    notes: [],
    monitored: [],
    overridden: [],
    cause: [],
    pinned: StoredIncident.shape.pinned.element.options.filter((field) => old.pinned.includes(field)),
  });
  // Reopening made an incident manual, so only its first interval was monitored.
  const monitored = beganAutomatically ? incident.intervals.slice(0, 1) : [];
  return {
    ...incident,
    monitored: monitored.flatMap((period) => old.components.map((component) => ({ component, ...period }))),
  };
}

/** The updates that monitoring wrote, by id. */
function automaticTexts({
  id,
  origin,
  impact,
  components,
  updates,
  pinned,
}: Format1Incident): Map<string, AutomaticText> {
  const matches = updates.flatMap((update) => {
    const [code, , worsenedTo] = SENTENCES.find(([, pattern]) => pattern.test(update.body)) ?? [];
    const named = components.filter((component) => `-${slug(update.body)}-`.includes(`-${component}-`));
    return code ? { ...update, code, named, impact: worsenedTo ?? impact } : [];
  });
  const wasReopened = turningPoints(updates).length > 1;
  const opensAutomatically = matches.some((match) => match.id === `${id}-1` && match.code === "opened");
  if (origin === "manual" && !(wasReopened && opensAutomatically)) return new Map();

  // A person may also have written "This also affects…". It is theirs if it names no component, and each component
  // is named elsewhere. In doubt it counts as monitoring's, because that keeps a private name off the page.
  const namedAnywhere = new Set(matches.flatMap(({ named }) => named));
  const isComplete =
    !pinned.includes("components") && (components.length === 1 || namedAnywhere.size === components.length);
  const own = matches.filter(({ code, named }) => code !== "widened" || named.length > 0 || !isComplete);
  const joinedLater = new Set(own.flatMap(({ code, named }) => (code === "widened" ? named : [])));
  return new Map(
    own.map(({ id, code, impact, named, body }) => {
      const ids = code === "opened" ? components.filter((component) => !joinedLater.has(component)) : named;
      return [id, { code, impact, subjects: ids.map((id) => ({ id })), asWritten: body }];
    }),
  );
}
