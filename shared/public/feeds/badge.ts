import { badgen } from "badgen";
import * as z from "zod";
import type { Translator } from "../../languages/translator.ts";
import type { Status } from "../../lib/status.ts";
import { printable } from "../../lib/text.ts";
import type { PublicView } from "../report.ts";

/** What shields.io's endpoint badge reads. */
export const ShieldsBadge = z
  .object({ schemaVersion: z.literal(1), label: z.string(), message: z.string(), color: z.string() })
  .meta({ id: "Badge" });
export type ShieldsBadge = z.infer<typeof ShieldsBadge>;

// Names that both shields.io and badgen know.
const COLOURS: Record<Status, string> = {
  operational: "green",
  under_maintenance: "blue",
  unknown: "grey",
  degraded_performance: "yellow",
  partial_outage: "orange",
  major_outage: "red",
};

const badge = (label: string, status: Status, t: Translator): ShieldsBadge => ({
  schemaVersion: 1,
  label,
  // Badges are written in lower case, but German nouns keep their capitals.
  message: t.language === "de" ? t(`status.${status}`) : t(`status.${status}`).toLowerCase(),
  color: COLOURS[status],
});

export const pageBadge = ({ report, t }: PublicView): ShieldsBadge => badge(t("feed.badge"), report.status, t);

export function componentBadge({ report, t }: PublicView, id: string): ShieldsBadge | undefined {
  const component = report.components.find((candidate) => candidate.id === id);
  return component && badge(component.name, component.status, t);
}

export const badgeSvg = ({ label, message, color }: ShieldsBadge): string =>
  badgen({ label: printable(label), status: message, color, style: "flat" });
