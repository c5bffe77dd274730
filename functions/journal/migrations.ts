import { AUDIT_SCHEMA } from "./audit.ts";
import { BACKUP_SCHEMA } from "./backup.ts";
import { CAPACITY_HISTORY_SCHEMA } from "./capacity-history.ts";
import { DEPLOYMENTS_SCHEMA } from "./deployments.ts";
import { HISTORY_SCHEMA } from "./history.ts";
import { LEDGER_SCHEMA } from "./ledger.ts";
import { OUTBOX_SCHEMA } from "./outbox.ts";
import { SESSIONS_SCHEMA } from "./sessions.ts";

/** The schemas named here are format 1, and stay as they are. A change is a further step in this list. */
export const MIGRATIONS = [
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
];
