import ical, { escape as escapeText, ICalEventTransparency } from "ical-generator";
import type { Maintenance } from "../../incidents/maintenance-model.ts";
import { markdownToText } from "../../lib/markdown.ts";
import { printable } from "../../lib/text.ts";
import { HOUR, SECOND } from "../../lib/time.ts";
import type { PublicView } from "../report.ts";
import { componentNames } from "../report.ts";

const SEQUENCE_EPOCH = Date.UTC(2020, 0) / SECOND;

/** RFC 5545. Each occurrence is an event of its own in UTC, so no calendar has to agree with us on zone rules. */
export function maintenanceCalendar(view: PublicView, url: string): string {
  const calendar = ical({
    prodId: { company: "Fleetlamp", product: "Maintenance", language: "EN" },
    // The library escapes an event's text, but not the calendar's name.
    name: escapeText(printable(view.t("feed.calendar", { title: view.page.title })), false),
    ttl: HOUR / SECOND,
    events: view.maintenance.map((window) => ({
      id: `${encodeURIComponent(window.id)}@${new URL(url).hostname}`,
      start: new Date(window.start),
      end: new Date(window.end),
      // A calendar app updates an event only when its sequence number rises. The number must fit in 32 bits.
      sequence: Math.floor(Date.parse(window.updatedAt) / SECOND) - SEQUENCE_EPOCH,
      stamp: new Date(window.updatedAt),
      lastModified: new Date(window.updatedAt),
      summary: printable(window.title),
      description: printable(describe(window, view)),
      url: `${url}/`,
      transparency: ICalEventTransparency.TRANSPARENT,
    })),
  });
  return `${calendar.toString()}\r\n`;
}

function describe({ body = "", components }: Maintenance, view: PublicView): string {
  const names = componentNames(view, components).join(", ");
  return [markdownToText(body), names && view.t("feed.affects", { names })].filter(Boolean).join("\n\n");
}
