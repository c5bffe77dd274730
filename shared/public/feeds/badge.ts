import { badgen } from "badgen";
import * as z from "zod";
import { STATUS_WORDS, type Status } from "../../lib/status.ts";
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

const badge = (label: string, status: Status): ShieldsBadge => ({
  schemaVersion: 1,
  label,
  message: STATUS_WORDS[status].toLowerCase(),
  color: COLOURS[status],
});

export const pageBadge = ({ report }: PublicView): ShieldsBadge => badge("status", report.status);

export function componentBadge({ report }: PublicView, id: string): ShieldsBadge | undefined {
  const component = report.components.find((candidate) => candidate.id === id);
  return component && badge(component.name, component.status);
}

export const badgeSvg = ({ label, message, color }: ShieldsBadge): string =>
  badgen({ label: printable(label), status: message, color, style: "flat" });
