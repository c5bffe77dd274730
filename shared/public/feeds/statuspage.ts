import type * as z from "zod";
import type { Maintenance } from "../../incidents/maintenance-model.ts";
import type { Incident } from "../../incidents/model.ts";
import { sortBy } from "../../lib/collections.ts";
import { digest } from "../../lib/hash.ts";
import type { PublicView } from "../report.ts";
import { toComponents, toIncident, toMaintenance } from "./statuspage-items.ts";
import { Summary } from "./statuspage-model.ts";
import { rollup } from "./statuspage-rollup.ts";

interface StatuspageDocument {
  /** Under /api/v2/. */
  path: string;
  summary: string;
  schema: z.ZodObject;
  /** `url` is the page's own address, without a final slash. */
  render(view: PublicView, url: string): Partial<Summary>;
}

const LATEST = 50;

function context({ page: { title, timeZone }, report }: PublicView, url: string) {
  const page = { id: digest(url, 12), name: title, url, time_zone: timeZone, updated_at: report.updatedAt };
  return { page, components: toComponents(report, page) };
}

const incidentList = (path: string, summary: string, select: (view: PublicView) => Incident[]): StatuspageDocument => ({
  path,
  summary,
  schema: Summary.pick({ page: true, incidents: true }),
  render(view, url) {
    const shared = context(view, url);
    return { page: shared.page, incidents: select(view).map((incident) => toIncident(incident, shared)) };
  },
});

const maintenanceList = (
  path: string,
  summary: string,
  select: (view: PublicView) => Maintenance[],
): StatuspageDocument => ({
  path,
  summary,
  schema: Summary.pick({ page: true, scheduled_maintenances: true }),
  render(view, url) {
    const shared = context(view, url);
    return { page: shared.page, scheduled_maintenances: select(view).map((window) => toMaintenance(window, shared)) };
  },
});

/** Lists only the next of a repeating window's future occurrences. Otherwise a daily window would fill the list. */
function latestMaintenance({ maintenance, report }: PublicView): Maintenance[] {
  const all = [...maintenance.filter(({ status }) => status === "completed"), ...report.maintenance];
  return sortBy(all, ({ start }) => -Date.parse(start)).slice(0, LATEST);
}

export const STATUSPAGE_DOCUMENTS: StatuspageDocument[] = [
  {
    path: "summary.json",
    summary: "Status, components, unresolved incidents, and running and upcoming maintenance",
    schema: Summary,
    render(view, url) {
      const shared = context(view, url);
      return {
        ...shared,
        status: rollup(view.report),
        incidents: view.report.incidents.map((incident) => toIncident(incident, shared)),
        scheduled_maintenances: view.report.maintenance.map((window) => toMaintenance(window, shared)),
      };
    },
  },
  {
    path: "status.json",
    summary: "The status of the whole page",
    schema: Summary.pick({ page: true, status: true }),
    render: (view, url) => ({ page: context(view, url).page, status: rollup(view.report) }),
  },
  {
    path: "components.json",
    summary: "Components and their groups",
    schema: Summary.pick({ page: true, components: true }),
    render: context,
  },
  incidentList("incidents.json", "The latest 50 incidents", ({ incidents }) => incidents.slice(0, LATEST)),
  incidentList("incidents/unresolved.json", "Unresolved incidents", ({ report }) => report.incidents),
  maintenanceList("scheduled-maintenances.json", "The latest 50 maintenance windows", latestMaintenance),
  maintenanceList("scheduled-maintenances/upcoming.json", "Upcoming maintenance", ({ report }) =>
    report.maintenance.filter(({ status }) => status === "scheduled"),
  ),
  maintenanceList("scheduled-maintenances/active.json", "Running maintenance", ({ report }) =>
    report.maintenance.filter(({ status }) => status === "in_progress"),
  ),
];
