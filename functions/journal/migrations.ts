import { incidentFromFormat1 } from "../../shared/incidents/format-1.ts";
import { windowFromFormat1 } from "../../shared/incidents/maintenance.ts";
import type { Migration } from "../migrate.ts";
import { AUDIT_DETAILS, AUDIT_SCHEMA } from "./access/audit.ts";
import { IDEMPOTENCY_SCHEMA } from "./access/idempotency.ts";
import { SESSION_OWNERS, SESSIONS_SCHEMA } from "./access/sessions.ts";
import { WORKLOADS_SCHEMA } from "./applications/workloads.ts";
import { BACKUP_SCHEMA } from "./backup/backup.ts";
import { HEARTBEATS_SCHEMA } from "./checks/heartbeats.ts";
import { RESPONSE_TIMES_SCHEMA } from "./checks/response-times.ts";
import { DEPLOYMENTS_FORMAT_2, DEPLOYMENTS_SCHEMA } from "./deployments/deployments.ts";
import { LANDINGS_SCHEMA } from "./deployments/landings.ts";
import { SUMMARIES_SCHEMA } from "./deployments/summaries.ts";
import { upgradeDocuments } from "./documents.ts";
import { LEDGER_SCHEMA } from "./incidents/store.ts";
import { OCCURRENCES_SCHEMA } from "./incidents/window-store.ts";
import { OUTBOX_SCHEMA } from "./notifications/outbox.ts";
import { CAPACITY_HISTORY_SCHEMA } from "./planning/capacity-history.ts";
import { HISTORY_SCHEMA } from "./status/history.ts";

/** The schemas named here are format 1, and stay as they are. A change is a further step in this list. */
export const JOURNAL_MIGRATIONS: Migration[] = [
  [
    HISTORY_SCHEMA,
    LEDGER_SCHEMA,
    AUDIT_SCHEMA,
    SESSIONS_SCHEMA,
    BACKUP_SCHEMA,
    OUTBOX_SCHEMA,
    DEPLOYMENTS_SCHEMA,
    CAPACITY_HISTORY_SCHEMA,
  ]
    .join("")
    .trim(),
  DEPLOYMENTS_FORMAT_2,
  AUDIT_DETAILS + IDEMPOTENCY_SCHEMA,
  WORKLOADS_SCHEMA + LANDINGS_SCHEMA,
  upgradeDocuments("incidents", incidentFromFormat1),
  OCCURRENCES_SCHEMA,
  upgradeDocuments("maintenance", windowFromFormat1),
  HEARTBEATS_SCHEMA + RESPONSE_TIMES_SCHEMA,
  SESSION_OWNERS,
  SUMMARIES_SCHEMA,
];
