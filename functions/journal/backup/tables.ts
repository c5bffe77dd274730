import * as z from "zod";
import { StoredIncident } from "../../../shared/incidents/incidents.ts";
import { StoredWindow, scheduleOf } from "../../../shared/incidents/maintenance.ts";
import { Status } from "../../../shared/lib/status.ts";
import { Override } from "../../../shared/status/model.ts";
import { SUBSCRIBERS_BACKUP } from "../../../shared/subscribers/backup.ts";
import { RESPONSE_TIMES_BACKUP } from "../checks/response-times.ts";
import { DEPLOYMENTS_BACKUP } from "../deployments/deployments.ts";
import { documentRow } from "../documents.ts";
import { OccurrenceRow } from "../incidents/window-store.ts";
import { CAPACITY_HISTORY_BACKUP } from "../planning/capacity-history.ts";

/** The tables that a backup holds, each with what an imported row must be. The rest is rebuilt, or holds secrets' hashes. */
export const BACKUP_TABLES = new Map<string, z.ZodType>(
  Object.entries({
    history: z.object({ status: Status }),
    incidents: documentRow(StoredIncident),
    maintenance: documentRow(StoredWindow.transform(scheduleOf)),
    occurrences: OccurrenceRow,
    overrides: documentRow(Override),
    audit: z.object({ id: z.int().nonnegative() }),
    ...DEPLOYMENTS_BACKUP,
    ...CAPACITY_HISTORY_BACKUP,
    ...RESPONSE_TIMES_BACKUP,
    ...SUBSCRIBERS_BACKUP,
  }),
);
