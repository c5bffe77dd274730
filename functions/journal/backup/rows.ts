import { ZodError } from "zod";
import { BACKUP_VERSION, BackupHeader, BackupRow } from "../../../shared/lib/backup-format.ts";
import { DomainError, describeIssues } from "../../../shared/lib/errors.ts";
import { BACKUP_TABLES } from "./tables.ts";
import { upgradeRow } from "./upgrades.ts";

export type TableColumn = { name: string; type: string; notnull: number; pk: number };

export const columnsOf = (sql: SqlStorage, table: string): TableColumn[] =>
  sql.exec<TableColumn>(`PRAGMA table_info(${table})`).toArray();

export const backupRefused = (message: string): DomainError =>
  new DomainError("backup_invalid", `${message} Nothing was imported.`);

export function versionInHeader(value: unknown): number {
  const header = BackupHeader.safeParse(value).data;
  if (!header) throw backupRefused("This is not a Fleetlamp backup. Make one with `fleetlamp export`.");
  if (header.version > BACKUP_VERSION)
    throw backupRefused(`This backup has format ${header.version}, from a later Fleetlamp. Upgrade to import it.`);
  return header.version;
}

/** One line's row, checked and in the current format. */
export function readRow(value: unknown, version: number, line: number): BackupRow {
  const written = BackupRow.safeParse(value).data;
  if (!written) throw backupRefused(`Line ${line} is damaged or cut short.`);
  const schema = BACKUP_TABLES.get(written.table);
  if (!schema) throw backupRefused(`Line ${line} is for the unknown table "${written.table}".`);
  try {
    const current = upgradeRow(written, version);
    schema.parse(current.row);
    return current;
  } catch (error) {
    if (!(error instanceof ZodError)) throw error;
    throw backupRefused(`Line ${line} is not a row of ${written.table}: ${describeIssues(error)}.`);
  }
}

/**
 * Refuses what the table would refuse. An import is applied over many transactions, so it could not be undone if a
 * row failed then. Backed-up tables have no constraints but their key, their types and NOT NULL.
 */
export function checkColumns({ table, row }: BackupRow, columns: readonly TableColumn[], line: number): void {
  for (const { name, type, notnull, pk } of columns) {
    const value = row[name] ?? null;
    const fits =
      value === null
        ? !notnull && !pk
        : type === "TEXT" || (type === "REAL" ? typeof value === "number" : Number.isSafeInteger(value));
    if (!fits) {
      const fault = value === null ? "is missing" : `is not of the type ${type}`;
      throw backupRefused(`Line ${line} could not be stored: ${table}.${name} ${fault}.`);
    }
  }
}
