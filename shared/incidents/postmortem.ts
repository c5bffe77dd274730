import { sortBy } from "../lib/collections.ts";
import { escapeMarkdown } from "../lib/markdown.ts";
import { humanize, plural } from "../lib/text.ts";
import { iso, MINUTE } from "../lib/time.ts";
import { formatWallClock } from "../lib/wall-clock.ts";
import type { OperatorIncident, OperatorUpdate, Precursor } from "./model.ts";
import { timeOpen } from "./timeline.ts";
import type { KnownComponents } from "./wording.ts";

interface PostmortemSource {
  incident: OperatorIncident;
  precursors: readonly Precursor[];
  components: KnownComponents;
  timeZone: string;
}

/** The sections that only people can write, each with a prompt. */
const QUESTIONS = {
  "Root cause": "Why did it happen, and why was it possible?",
  "What went well, and what did not": "Think of detection, response and communication.",
  "Action items": "What will change, who owns it, and by when?",
};

/** Markdown for operators. It holds internal notes and cluster names, so a person must edit it before it is published. */
export function postmortemDraft({ incident, precursors, components, timeZone }: PostmortemSource, now: number): string {
  const { startedAt, resolvedAt, intervals = [], cause, updates } = incident;
  const time = (at: string) => formatWallClock(at, timeZone).replace(` ${timeZone}`, "");
  const nameOf = (id: string) => escapeMarkdown(components.get(id)?.name ?? id);
  const inCluster = (cluster: string | undefined) => (cluster ? ` in ${escapeMarkdown(cluster)}` : "");

  const summary = [
    `Impact: ${incident.impact}`,
    `Affected: ${incident.components.map(nameOf).join(", ") || "no component in particular"}`,
    `Began: ${time(startedAt)}`,
    `Ended: ${resolvedAt ? time(resolvedAt) : `still open at ${time(iso(now))}`}`,
    `Open for: ${plural(Math.round(timeOpen(incident, now) / MINUTE), "minute")}`,
    ...intervals.slice(1).map(({ start }) => `Reopened: ${time(start)}`),
    `Opened by: ${incident.origin === "automatic" ? "monitoring" : "a person"}`,
  ];
  const observed = cause.map(
    ({ at, component, cluster, reason }) =>
      `${time(at)}, ${nameOf(component)}${inCluster(cluster)}: ${escapeMarkdown(reason)}`,
  );
  const changes = sortBy(precursors, ({ at }) => Date.parse(at)).map(
    ({ at, cluster, summary }) => `${time(at)}${inCluster(cluster)}: ${escapeMarkdown(summary)}`,
  );
  const timeline = updates.toReversed().map((update) => `${time(update.at)}, ${timelineEntry(update)}`);

  const sections = {
    Summary: listOr(summary, ""),
    "What monitoring saw": listOr(observed, "Monitoring recorded no failure."),
    "Changes in the hour before": listOr(changes, "No deployment or capacity event was recorded."),
    Timeline: listOr(timeline, ""),
    ...Object.fromEntries(Object.entries(QUESTIONS).map(([heading, prompt]) => [heading, `_${prompt}_`])),
  };
  return `${[
    `# Postmortem: ${escapeMarkdown(incident.title)}`,
    `Times are in ${escapeMarkdown(timeZone)}.`,
    ...Object.entries(sections).map(([heading, text]) => `## ${heading}\n\n${text}`),
  ].join("\n\n")}\n`;
}

function timelineEntry({ status, internal, origin, author, body }: OperatorUpdate): string {
  const by = origin === "automatic" ? "monitoring" : escapeMarkdown(author ?? "an operator");
  // A body of several lines is indented, so that it stays inside its list item.
  return `**${internal ? "Internal note" : humanize(status)}** (${by}): ${body.replace(/\r?\n/g, "\n  ")}`;
}

const listOr = (items: readonly string[], whenEmpty: string) =>
  items.map((item) => `- ${item}`).join("\n") || whenEmpty;
