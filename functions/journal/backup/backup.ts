import { RpcTarget } from "cloudflare:workers";
import type { ImportProgress, ImportResult } from "../../../shared/lib/backup-format.ts";
import { DomainError, isDomainError, messageOf } from "../../../shared/lib/errors.ts";
import { SECOND } from "../../../shared/lib/time.ts";
import { textStream } from "../../lines.ts";
import { type JournalContext, newId } from "../context.ts";
import { endsWithin, LONGEST_WAIT_FOR_RECORDS } from "../slices.ts";
import type { StatusHistory } from "../status/history.ts";
import { exportPart, exportSlices } from "./export.ts";
import type { Imports } from "./imports.ts";
import { backupRefused } from "./rows.ts";

export const BACKUP_SCHEMA = "CREATE TABLE staged (import REAL NOT NULL, line TEXT NOT NULL) STRICT;";

/** How long a request to apply an import waits before it answers with the progress so far. */
const PROGRESS_EVERY = 5 * SECOND;

export class Backup extends RpcTarget {
  constructor(
    private readonly context: JournalContext,
    private readonly history: StatusHistory,
    private readonly imports: Imports,
    /** Resolves when every row is in its table, which takes a while after an import or an upgrade. */
    private readonly rowsInPlace: () => Promise<void>,
  ) {
    super();
  }

  async export(): Promise<ReadableStream<Uint8Array>> {
    await this.beginExport();
    const { context } = this;
    async function* texts() {
      for await (const { text } of exportSlices(context)) yield text;
    }
    return textStream(texts());
  }

  async exportPart(cursor?: string): ReturnType<typeof exportPart> {
    if (cursor === undefined) await this.beginExport();
    return exportPart(this.context, cursor);
  }

  /** A whole backup in one request. */
  async import(body: ReadableStream<Uint8Array>): Promise<ImportResult> {
    const id = newId();
    try {
      await this.receivePart(id, 1, body).catch((error) => {
        throw isDomainError(error) ? error : backupRefused(`The backup could not be stored: ${messageOf(error)}.`);
      });
      await this.imports.commit(id);
      await this.imports.applied();
      const { imported, skipped } = this.imports.progress(id);
      return { imported, skipped };
    } finally {
      await this.imports.forget(id);
    }
  }

  async receivePart(id: string, part: number, body: ReadableStream<Uint8Array>): Promise<ImportProgress> {
    try {
      await this.imports.receive(id, part, body);
      return this.imports.progress(id);
    } finally {
      // Read the rest of the upload. Dropping it would reset the connection before the sender got the answer.
      await body.pipeTo(new WritableStream()).catch(() => undefined);
    }
  }

  progress(id: string): ImportProgress {
    return this.imports.progress(id);
  }

  async apply(id: string): Promise<ImportProgress> {
    await this.imports.commit(id);
    await endsWithin(this.imports.applied(), PROGRESS_EVERY);
    return this.imports.progress(id);
  }

  prune(now: number): Promise<void> {
    return this.imports.prune(now);
  }

  private async beginExport(): Promise<void> {
    if (!(await endsWithin(this.rowsInPlace(), LONGEST_WAIT_FOR_RECORDS)))
      throw new DomainError("syncing", "An import or an upgrade is still being applied. Try again in a few minutes.");
    this.context.transaction(() => this.history.flush(Date.now()));
  }
}
