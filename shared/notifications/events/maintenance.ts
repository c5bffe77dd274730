import type { Maintenance } from "../../incidents/maintenance-model.ts";
import { markdownToText } from "../../lib/markdown.ts";
import { inWords } from "../../lib/text.ts";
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
  headline: `Maintenance ${news ? inWords(maintenance.status).toLowerCase() : "scheduled"}: ${maintenance.title}`,
  body: markdownToText(news ?? maintenance.body ?? ""),
  facts: [
    ["Affects", componentNames.join(", ")],
    ["From", formatWallClock(maintenance.start, timeZone)],
    ["Until", formatWallClock(maintenance.end, timeZone)],
  ],
  tone: "none",
  path: "/",
  components: maintenance.components,
});
