import type { StoredIncident } from "../../shared/incidents/incidents.ts";
import type { BackupRow } from "../../shared/lib/backup-format.ts";
import { DAY } from "../../shared/lib/time.ts";
import { type ComponentMatches, type LocalComponent, matchComponents } from "./components.ts";
import { endOf, rebuildHistories } from "./history.ts";
import { importedIncident, importedMaintenance } from "./incidents.ts";
import type { Omission, SourceIncident, SourcePage, SourceSubscriber } from "./model.ts";

/** In characters, as for an incident that is written here. */
const MOST_TEXT = 500_000;

export interface ImportPlan {
  matches: ComponentMatches;
  incidents: StoredIncident[];
  maintenance: number;
  /** The history and the maintenance. */
  rows: BackupRow[];
  subscribers: { id: string; email: string; components: string[] }[];
  omitted: Omission[];
}

export const documentRowOf = (table: string, document: { id: string }): BackupRow => ({
  table,
  row: { id: document.id, body: JSON.stringify(document) },
});

const isMaintenance = ({ scheduled_for, status }: SourceIncident) =>
  Boolean(scheduled_for) || ["scheduled", "in_progress", "verifying", "completed"].includes(status);

/** What a Statuspage page becomes in an instance with these components and this retention. */
export function planImport(
  page: SourcePage,
  { components, retention }: { components: readonly LocalComponent[]; retention: number },
  now: number,
): ImportPlan {
  const matches = matchComponents(page, components);
  const plan: ImportPlan = { matches, incidents: [], maintenance: 0, rows: [], subscribers: [], omitted: [] };

  const histories = rebuildHistories(page.components, page.incidents, now);
  for (const { source, local } of matches.values()) {
    if (!local) continue;
    for (const { start, status, end } of histories.get(source.id)?.spans ?? [])
      if (end >= now - retention)
        plan.rows.push({ table: "history", row: { component: local.id, start, status, end } });
  }

  const oldest = page.incidents.reduce((first, each) => Math.min(first, endOf(each) ?? now), now);
  const needed = Math.min(3660, Math.ceil((now - oldest) / DAY / 365) * 365 + 365);
  const tooOld = `older than retention. To bring more, set "retention: ${needed}d" and run this again`;
  const tooLong = `longer than ${MOST_TEXT.toLocaleString("en")} characters`;

  for (const source of page.incidents.filter((each) => !isMaintenance(each))) {
    const incident = importedIncident(source, matches, histories, now);
    const omit = (reason: string) => plan.omitted.push({ kind: "incident", id: source.id, reason });
    if ((endOf(source) ?? now) < now - retention) omit(tooOld);
    else if (JSON.stringify(incident).length > MOST_TEXT) omit(tooLong);
    else plan.incidents.push(incident);
  }

  for (const source of page.incidents.filter(isMaintenance)) {
    const imported = importedMaintenance(source, matches, now);
    const omit = (reason: string) => plan.omitted.push({ kind: "maintenance window", id: source.id, reason });
    if ("reason" in imported) omit(imported.reason);
    else if (imported.end <= now - retention) omit(tooOld);
    else if (JSON.stringify(imported).length > MOST_TEXT) omit(tooLong);
    else {
      const { window, occurrence, end } = imported;
      plan.maintenance++;
      if (window) plan.rows.push(documentRowOf("maintenance", window));
      if (!occurrence) continue;
      const body = JSON.stringify(occurrence);
      const row = { id: source.id, window_id: source.id, end, running: Number(end > now), size: body.length, body };
      plan.rows.push({ table: "occurrences", row });
    }
  }

  for (const source of page.subscribers) {
    const imported = importedSubscriber(source, matches);
    if ("reason" in imported) plan.omitted.push({ kind: "subscriber", id: source.id, ...imported });
    else plan.subscribers.push({ id: source.id, ...imported });
  }
  return plan;
}

/** No components means all of them, there and here. */
function importedSubscriber(
  { mode, email, quarantined_at, components }: SourceSubscriber,
  matches: ComponentMatches,
): { email: string; components: string[] } | { reason: string } {
  if (quarantined_at) return { reason: "quarantined by Statuspage" };
  if (mode !== "email" || !email) return { reason: `subscribed by ${mode}, with no email subscription` };
  const chosen = [...matches.values()].filter(({ source }) => components.includes(source.id));
  if (components.length === 0 || (chosen.length > 0 && chosen.length === matches.size))
    return { email, components: [] };

  // A later import leaves a known address as it is, so a part of its choice would stay a part for good.
  if (chosen.some(({ local }) => !local)) return { reason: "waiting for a component that the config lacks" };
  const shown = chosen.filter(({ local }) => local?.public).map(({ id }) => id);
  return shown.length > 0
    ? { email, components: shown }
    : { reason: "subscribed only to deleted or private components" };
}
