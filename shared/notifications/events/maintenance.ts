import type { Maintenance } from "../../incidents/maintenance-model.ts";
import { markdownToText } from "../../lib/markdown.ts";
import { humanize } from "../../lib/text.ts";
import { formatWallClock } from "../../lib/wall-clock.ts";
import type { Description, PageDetails } from "./description.ts";

interface MaintenanceChange {
  maintenance: Maintenance;
  /** The names of `maintenance.components`. */
  componentNames: string[];
  /** The text of the update that this change added. */
  news?: string;
}

export const describeMaintenance = (
  { maintenance, componentNames, news }: MaintenanceChange,
  { timeZone }: PageDetails,
): Description => ({
  headline: `Maintenance ${humanize(maintenance.status).toLowerCase()}: ${maintenance.title}`,
  // What was said of the work beforehand would mislead once it is over.
  body: markdownToText(news ?? (maintenance.status === "completed" ? "" : (maintenance.body ?? ""))),
  facts: [
    ["Affects", componentNames.join(", ")],
    ["From", formatWallClock(maintenance.start, timeZone)],
    ["Until", formatWallClock(maintenance.end, timeZone)],
  ],
  tone: "none",
  path: "/",
  components: maintenance.components,
});

export const describeCancelled = (change: MaintenanceChange, page: PageDetails): Description => ({
  ...describeMaintenance(change, page),
  headline: `Maintenance cancelled: ${change.maintenance.title}`,
  body: "It will not take place at this time.",
});
