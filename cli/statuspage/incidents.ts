import type { StoredIncident, StoredUpdate } from "../../shared/incidents/incidents.ts";
import { durationSetting, type StoredWindow } from "../../shared/incidents/maintenance.ts";
import { Impact, IncidentStatus } from "../../shared/incidents/model.ts";
import type { StoredOccurrence } from "../../shared/incidents/occurrences.ts";
import { withTimeline } from "../../shared/incidents/timeline.ts";
import { humanize } from "../../shared/lib/text.ts";
import { DAY, iso, SECOND } from "../../shared/lib/time.ts";
import type { ComponentMatches } from "./components.ts";
import { componentsNamedBy, endOf, type RebuiltHistory, startOf } from "./history.ts";
import type { SourceIncident } from "./model.ts";

/** The author of every imported update. */
export const IMPORT_AUTHOR = "Statuspage";

/** A component that has been deleted from Statuspage is left out. */
const matchesOf = (source: SourceIncident, matches: ComponentMatches) =>
  componentsNamedBy(source).flatMap((id) => matches.get(id) ?? []);

const lastChangeOf = ({ updated_at, created_at, incident_updates }: SourceIncident) =>
  iso(Math.max(updated_at ?? created_at, ...incident_updates.map((update) => update.created_at)));

const isPostmortemPublished = ({ status, postmortem_published_at, incident_updates }: SourceIncident) =>
  Boolean(postmortem_published_at) || [{ status }, ...incident_updates].some((each) => each.status === "postmortem");

export function importedIncident(
  source: SourceIncident,
  matches: ComponentMatches,
  histories: ReadonlyMap<string, RebuiltHistory>,
  now: number,
): StoredIncident {
  const named = matchesOf(source, matches);
  const [start, end] = [startOf(source), endOf(source)];
  return withTimeline({
    id: source.id,
    version: 1,
    origin: "manual",
    draft: false,
    title: source.name,
    impact: Impact.catch("none").parse(source.impact),
    components: named.map(({ id }) => id),
    earlier: [],
    startedAt: iso(start),
    updatedAt: lastChangeOf(source),
    ...updatesOf(source),
    monitored: [],
    // The imported history says what each component's status was, so the incident's impact must not be laid over it.
    overridden: named.map(({ id, source: component }) => ({
      component: id,
      start: iso(start),
      end: iso(end ?? Math.max(start, histories.get(component.id)?.unfinishedSince ?? now)),
    })),
    cause: [],
    pinned: [],
  });
}

function updatesOf(source: SourceIncident): Pick<StoredIncident, "updates" | "notes"> {
  const update = (id: string, status: string, text: string | null | undefined, at: number): StoredUpdate => ({
    id,
    status: IncidentStatus.catch("investigating").parse(status),
    text: text?.trim() || `${humanize(status)}.`,
    at: iso(at),
    origin: "manual",
    author: IMPORT_AUTHOR,
  });
  const end = endOf(source);
  const postmortem = source.postmortem_body?.trim();
  const updates: StoredUpdate[] = source.incident_updates.map(({ id, status, body, at, created_at }) => ({
    ...update(id, status, (status === "postmortem" && postmortem) || body, at),
    postedAt: iso(created_at),
  }));

  // Here the updates decide an incident's status and end. Statuspage also keeps those apart, so an update may be missing.
  if (end !== undefined && !updates.some(({ status, at }) => status === "resolved" && at === iso(end))) {
    const before = updates.findLastIndex(({ status, at }) => status !== "postmortem" && at <= iso(end));
    updates.splice(before + 1, 0, update(`${source.id}-resolved`, "resolved", undefined, end));
  }
  if (updates.length === 0) updates.push(update(`${source.id}-opened`, source.status, undefined, startOf(source)));

  const notes: StoredUpdate[] = [];
  if (postmortem && !updates.some(({ status }) => status === "postmortem")) {
    const publishedAt = typeof source.postmortem_published_at === "number" ? source.postmortem_published_at : 0;
    const at = Math.max(publishedAt, ...updates.map((each) => Date.parse(each.at)));
    const isPublic = end !== undefined && isPostmortemPublished(source);
    (isPublic ? updates : notes).push(update(`${source.id}-postmortem`, "postmortem", postmortem, at));
  }
  return { updates: updates.toReversed(), notes };
}

/** Maintenance that has begun is an occurrence, and maintenance that is not over is a window. Running, it is both. */
export function importedMaintenance(
  source: SourceIncident,
  matches: ComponentMatches,
  now: number,
): { occurrence?: StoredOccurrence; window?: StoredWindow; end: number } | { reason: string } {
  const { id, name: title, scheduled_for: start, scheduled_until: planned } = source;
  if (!start || !planned || planned - start < SECOND || planned - start > 366 * DAY)
    return { reason: "without a length between a second and a year" };
  const completed = endOf(source);
  const begun = source.incident_updates.find(({ status }) => status === "in_progress")?.at;
  const end = Math.min(planned, completed ?? planned);
  // Work may be started and finished ahead of its schedule.
  const actualStart = end <= start ? begun : start;
  if (actualStart === undefined) return { reason: "called off before the start" };

  const components = matchesOf(source, matches).map((match) => match.id);
  if (end > now && components.length === 0) return { reason: "still to come, with no component. Plan it again here" };

  const texts = source.incident_updates.filter(({ status }) => status !== "postmortem").map(({ body }) => body?.trim());
  if (isPostmortemPublished(source))
    texts.push(
      source.postmortem_body ?? source.incident_updates.find(({ status }) => status === "postmortem")?.body ?? "",
    );
  const body = texts.filter(Boolean).reverse().join("\n\n") || undefined;
  const common = { id, title, body, components, start: iso(actualStart), updatedAt: lastChangeOf(source) };
  const settings = { origin: "api", announce: true } as const;
  const duration = durationSetting(Math.round((end - start) / SECOND) * SECOND);
  return {
    end,
    // With its occurrence already stored, a running window is not announced as having just started.
    occurrence:
      actualStart > now
        ? undefined
        : {
            ...common,
            ...settings,
            window: id,
            end: iso(end),
            status: end > now ? "in_progress" : "completed",
            repeats: false,
            endedEarly: end < planned,
          },
    window:
      end > now
        ? { ...common, ...settings, body: body?.slice(0, 10_000), duration, timeZone: "UTC", version: 1 }
        : undefined,
  };
}
