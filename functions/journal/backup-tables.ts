import * as z from "zod";
import { StoredIncident } from "../../shared/status/incidents.ts";
import { StoredWindow, scheduleOf } from "../../shared/status/maintenance.ts";
import { Status } from "../../shared/status/model.ts";
import { Override } from "../../shared/status/operator-model.ts";
import { CAPACITY_HISTORY_BACKUP } from "./capacity-history.ts";
import { DEPLOYMENTS_BACKUP } from "./deployments.ts";
import { documentRow } from "./documents.ts";

/** The tables that a backup holds, each with what an imported row must be. The rest is rebuilt, or holds secrets' hashes. */
export const BACKUP_TABLES = new Map<string, z.ZodType>(
  Object.entries({
    history: z.object({ status: Status }),
    incidents: documentRow(StoredIncident),
    maintenance: documentRow(StoredWindow.transform(scheduleOf)),
    overrides: documentRow(Override),
    audit: z.object({ id: z.int().nonnegative() }),
    ...DEPLOYMENTS_BACKUP,
    ...CAPACITY_HISTORY_BACKUP,
  }),
);
