import { incidentFromFormat1 } from "../../../shared/incidents/format-1.ts";
import { windowFromFormat1 } from "../../../shared/incidents/maintenance.ts";
import type { BackupRow } from "../../../shared/lib/backup-format.ts";
import { inFirstAttempt } from "../deployments/format-1.ts";
import { upgradeDocumentRow } from "../documents.ts";

type RowUpgrade = (row: BackupRow["row"]) => BackupRow["row"];

/**
 * How the rows of an older backup are brought up to date. Each entry converts one table's rows from the version `from`
 * to the next. For a table of documents, give `upgradeDocumentRow` the function that its migration step uses.
 */
const UPGRADES: { from: number; table: string; upgrade: RowUpgrade }[] = [
  { from: 1, table: "deployment_events", upgrade: inFirstAttempt },
  { from: 1, table: "incidents", upgrade: upgradeDocumentRow(incidentFromFormat1) },
  { from: 1, table: "maintenance", upgrade: upgradeDocumentRow(windowFromFormat1) },
];

/** Throws if the row is not what that version wrote. */
export function upgradeRow({ table, row }: BackupRow, version: number): BackupRow {
  const steps = UPGRADES.filter((step) => step.table === table && step.from >= version);
  return { table, row: steps.reduce((older, { upgrade }) => upgrade(older), row) };
}
