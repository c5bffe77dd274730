import { badgen } from "badgen";
import * as z from "zod";
import { type PublicView, STATUS_WORDS, type Status } from "../status/model.ts";
import { printable } from "./text.ts";

/** What shields.io's endpoint badge reads. */
export const Badge = z
  .object({ schemaVersion: z.literal(1), label: z.string(), message: z.string(), color: z.string() })
  .meta({ id: "Badge" });
export type Badge = z.infer<typeof Badge>;

// Names that both shields.io and badgen know.
const COLOURS: Record<Status, string> = {
  operational: "green",
  under_maintenance: "blue",
  unknown: "grey",
  degraded_performance: "yellow",
  partial_outage: "orange",
  major_outage: "red",
};

const badge = (label: string, status: Status): Badge => ({
  schemaVersion: 1,
  label,
  message: STATUS_WORDS[status].toLowerCase(),
  color: COLOURS[status],
});

export const pageBadge = ({ report }: PublicView): Badge => badge("status", report.status);

export function componentBadge({ report }: PublicView, id: string): Badge | undefined {
  const component = report.components.find((candidate) => candidate.id === id);
  return component && badge(component.name, component.status);
}

export const badgeSvg = ({ label, message, color }: Badge): string =>
  badgen({ label: printable(label), status: message, color, style: "flat" });
