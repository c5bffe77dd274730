import type { Impact } from "../incidents/model.ts";
import { markdownToText } from "../lib/markdown.ts";
import { inWords } from "../lib/text.ts";
import { formatWallClock } from "../lib/wall-clock.ts";
import type { Branding } from "../public/report.ts";
import { incidentUrl } from "../public/report.ts";
import type { Sendable } from "./model.ts";
import type { Notice } from "./notice.ts";

export type PageDetails = Pick<Branding, "title" | "url" | "timeZone">;

/** A notice in plain words, which each chat format escapes and lays out in its own way. */
export interface Message {
  headline: string;
  body: string;
  facts: [name: string, value: string][];
  tone: Impact | "good";
  link?: string;
}

export function toMessage(notice: Sendable, page: PageDetails): Message {
  const message = describe(notice, page);
  return { ...message, facts: message.facts.filter(([, value]) => value !== ""), link: linkTo(notice, page) };
}

export function linkTo(notice: Sendable, { url }: PageDetails): string | undefined {
  if (url === undefined) return undefined;
  if ("cluster" in notice) return `${url}/ops/cluster?name=${encodeURIComponent(notice.cluster)}`;
  if (!("incident" in notice)) return `${url}/`;
  // A draft has no public page yet.
  return notice.draft ? `${url}/ops/incidents?id=${notice.incident.id}` : incidentUrl(url, notice.incident.id);
}

function describe(notice: Sendable, page: PageDetails): Message {
  switch (notice.type) {
    case "incident.opened":
    case "incident.updated":
    case "incident.resolved":
      return describeIncident(notice, page);
    case "maintenance.scheduled":
    case "maintenance.updated":
      return {
        headline: `Maintenance ${notice.news ? inWords(notice.maintenance.status).toLowerCase() : "scheduled"}: ${notice.maintenance.title}`,
        body: markdownToText(notice.news ?? notice.maintenance.body ?? ""),
        facts: [
          ["Affects", notice.componentNames.join(", ")],
          ["From", formatWallClock(notice.maintenance.start, page.timeZone)],
          ["Until", formatWallClock(notice.maintenance.end, page.timeZone)],
        ],
        tone: "none",
      };
    case "cluster.unobserved":
      return {
        headline: `Cannot observe cluster ${notice.cluster}`,
        body: notice.error ?? "",
        facts: [],
        tone: "minor",
      };
    case "cluster.observed":
      return { headline: `Observing cluster ${notice.cluster} again`, body: "", facts: [], tone: "good" };
    case "test":
      return {
        headline: `Test from ${page.title}`,
        body: "Notifications reach this channel.",
        facts: [],
        tone: "none",
      };
  }
}

function describeIncident(notice: Extract<Notice, { incident: object }>, { timeZone }: PageDetails): Message {
  const { title, status, impact, startedAt, resolvedAt } = notice.incident;
  return {
    headline: `${notice.draft ? "[Draft] " : ""}${inWords(status)}: ${title}`,
    body: markdownToText(notice.news ?? "Its details have changed."),
    facts: [
      ["Affects", notice.componentNames.join(", ")],
      ["Impact", inWords(impact)],
      // A message can arrive long after the fact, so it says when.
      ["Began", formatWallClock(startedAt, timeZone)],
      ["Ended", resolvedAt ? formatWallClock(resolvedAt, timeZone) : ""],
      ["Why", notice.reasons?.join("\n") ?? ""],
    ],
    tone: resolvedAt ? "good" : impact,
  };
}

/** Escaped text of at most `limit` code units. It is cut before it is escaped, so never inside an escape. */
export function truncate(text: string, limit: number, escaped: (text: string) => string): string {
  let result = escaped(text);
  const kept = [...text];
  while (result.length > limit) {
    kept.length = Math.floor((kept.length * (limit - 1)) / result.length);
    result = `${escaped(kept.join(""))}…`;
  }
  return result;
}
