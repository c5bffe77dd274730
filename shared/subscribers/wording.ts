import type { Translator } from "../languages/translator.ts";
import { incidentPath } from "../public/report.ts";
import { dateFormat } from "../public/views/parts/format.ts";
import { incidentTone, isOver, type Tone } from "../public/views/parts/tone.ts";
import type { MailContent } from "./mailings.ts";

interface UpdateWording {
  label: string;
  title: string;
  tone: Tone;
  facts: [name: string, value: string][];
  path: string;
}

/** What the plain and the HTML part both say. Times are given in full, because a message may be read much later. */
export function describeUpdate(content: MailContent, t: Translator, timeZone: string): UpdateWording {
  const time = (at: string | undefined) => at && dateFormat("full", timeZone, t.locale).format(Date.parse(at));
  const facts = (...others: [string, string | undefined][]) =>
    [[t("incident.affected"), content.componentNames.join(", ")] as const, ...others].flatMap(
      ([name, value]): UpdateWording["facts"] => (value ? [[name, value]] : []),
    );

  if ("maintenance" in content) {
    const { title, status, start, end } = content.maintenance;
    const state = content.type === "maintenance.cancelled" ? "cancelled" : status;
    return {
      label: t(`email.maintenance.${state}`),
      title,
      tone: state === "completed" ? "good" : "info",
      facts: facts([t("email.from"), time(start)], [t("email.until"), time(end)]),
      path: "/",
    };
  }

  const incident = { ...content.incident, status: content.status };
  return {
    label: t(`incident.${incident.status}`),
    title: incident.title,
    tone: incidentTone(incident),
    facts: facts(
      [t("impact.title"), t(`impact.${incident.impact}`)],
      [t("incident.began"), time(incident.startedAt)],
      [t("incident.resolved"), isOver(incident) ? time(incident.resolvedAt) : undefined],
    ),
    path: incidentPath(incident.id),
  };
}
