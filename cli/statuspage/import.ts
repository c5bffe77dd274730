import { Readable } from "node:stream";
import type { StoredIncident } from "../../shared/incidents/incidents.ts";
import { OperatorIncident } from "../../shared/incidents/model.ts";
import { operatorIncident } from "../../shared/incidents/wording.ts";
import { backupLines, RetentionReport } from "../../shared/lib/backup-format.ts";
import { groupBy, sortBy, sumBy } from "../../shared/lib/collections.ts";
import { DAY } from "../../shared/lib/time.ts";
import { ComponentReport } from "../../shared/status/model.ts";
import { SubscriberImportResult } from "../../shared/subscribers/model.ts";
import { restore } from "../backup.ts";
import { UserError } from "../errors.ts";
import { callApi, type Instance, listAll } from "../instance.ts";
import { readStatuspage, type StatuspageAccess } from "./api.ts";
import { missingComponentsYaml } from "./components.ts";
import { IMPORT_AUTHOR } from "./incidents.ts";
import type { Omission } from "./model.ts";
import { documentRowOf, type ImportPlan, planImport } from "./plan.ts";
import type { ImportSummary } from "./summary.ts";

/** In characters. At three bytes each, this is within a request's 2 MiB. */
const MOST_TEXT_A_REQUEST = 500_000;

/** Reads all of a Statuspage page, and then stores it. Every write can be repeated, so a rerun completes a cut one. */
export async function importStatuspage(
  access: StatuspageAccess,
  instance: Instance,
  { dryRun = false } = {},
): Promise<ImportSummary> {
  // The instance is asked first, so that a wrong address or token does not show only after minutes of reading.
  const { days } = await callApi(instance, { path: "/api/retention", answer: RetentionReport });
  const components = await listAll(instance, { path: "/api/components" }, ComponentReport);
  const page = await readStatuspage(access);
  const plan = planImport(page, { components, retention: days * DAY }, Date.now());

  const stored = await listAll(instance, { path: "/api/ops/incidents" }, OperatorIncident);
  const { added, outdated, edited } = compareIncidents(plan.incidents, stored);
  const omitted = [
    ...page.unreadable,
    ...plan.omitted,
    ...edited.map(({ id }) => ({ kind: "incident", id, reason: "edited here, and kept with those edits" })),
  ];

  let subscribers: { added: number; rejected: Omission[] } | undefined;
  try {
    if (!dryRun) {
      access.progress("Storing incidents, maintenance and history.");
      // Importing overwrites nothing, so the earlier copy of an incident that has since changed must go first.
      for (const { id } of outdated)
        await callApi(instance, {
          method: "DELETE",
          path: `/api/incidents/${encodeURIComponent(id)}`,
          answer: OperatorIncident,
        });
      const rows = [...plan.rows, ...[...added, ...outdated].map((incident) => documentRowOf("incidents", incident))];
      await restore(instance, Readable.from(backupLines(rows), { objectMode: false }));
      subscribers = await storeSubscribers(instance, plan.subscribers, access.progress);
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${error.message}\nThe import is not complete. Run the command again to complete it.`);
  }

  const matches = [...plan.matches.values()];
  const updates = plan.incidents.flatMap((incident) => incident.updates);
  const left = groupBy([...omitted, ...(subscribers?.rejected ?? [])], ({ kind, reason }) => `${kind} ${reason}`);
  return {
    dryRun,
    components: {
      matched: matches.filter(({ local }) => local).length,
      missing: matches.filter(({ local }) => !local).length,
    },
    incidents: { total: plan.incidents.length, added: added.length, updated: outdated.length },
    updates: updates.length,
    postmortems: sumBy(updates, ({ status }) => Number(status === "postmortem")),
    maintenance: plan.maintenance,
    subscribers: { total: plan.subscribers.length - (subscribers?.rejected.length ?? 0), added: subscribers?.added },
    left: [...left.values()].flatMap((same) =>
      same.slice(0, 1).map(({ kind, reason }) => ({ kind, reason, ids: same.map(({ id }) => id) })),
    ),
    yaml: missingComponentsYaml(plan.matches),
  };
}

/** An incident that a person has changed here is theirs. Any other follows Statuspage. */
function compareIncidents(incidents: readonly StoredIncident[], stored: readonly OperatorIncident[]) {
  const byId = new Map(stored.map((incident) => [incident.id, incident]));
  const contentOf = ({ title, impact, components, startedAt, updates }: OperatorIncident) =>
    JSON.stringify([
      [title, impact, components.toSorted(), startedAt],
      sortBy(updates, ({ id }) => id).map(({ id, status, body, at, internal }) => [id, status, body, at, internal]),
    ]);
  const byState = groupBy(incidents, (incident) => {
    const here = byId.get(incident.id);
    if (!here) return "added";
    if (contentOf(here) === contentOf(operatorIncident(incident, new Map()))) return "same";
    return here.version === 1 && here.updates.every(({ author }) => author === IMPORT_AUTHOR) ? "outdated" : "edited";
  });
  return {
    added: byState.get("added") ?? [],
    outdated: byState.get("outdated") ?? [],
    edited: byState.get("edited") ?? [],
  };
}

async function storeSubscribers(instance: Instance, all: ImportPlan["subscribers"], progress: (line: string) => void) {
  let added = 0;
  const rejected: Omission[] = [];
  const longest = all.reduce((most, each) => Math.max(most, JSON.stringify(each).length), 100);
  const size = Math.ceil(MOST_TEXT_A_REQUEST / longest);
  for (let sent = 0; sent < all.length; sent += size) {
    const batch = all.slice(sent, sent + size);
    const body = { subscribers: batch.map(({ email, components }) => ({ email, components })) };
    const result = await callApi(instance, {
      method: "POST",
      path: "/api/subscribers",
      body,
      answer: SubscriberImportResult,
    });
    added += result.added;
    for (const { row, reason } of result.rejected)
      rejected.push({ kind: "subscriber", id: batch[row - 1]?.id ?? "", reason });
    progress(`Storing subscribers: ${(sent + batch.length).toLocaleString("en")}`);
  }
  return { added, rejected };
}
