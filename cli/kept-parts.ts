import { mkdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { digest } from "../shared/lib/hash.ts";
import { HOUR } from "../shared/lib/time.ts";

/** After this long an export starts over, because a backup that is made now must not hold the record of yesterday. */
const KEPT_FOR = HOUR;

export const FIRST_PART = "first";

export interface PartText {
  text: string;
  /** The name of the part that follows it. */
  next?: string;
}

/** The parts of an unfinished export, in a folder beside its file, so that the same command goes on from them. */
export class KeptParts {
  constructor(
    private readonly folder: string,
    private readonly url: string,
  ) {}

  /** Parts from another instance have other names, so they go too. */
  async removeIfOld(now: number): Promise<void> {
    const first = await stat(this.fileOf(FIRST_PART)).catch(() => undefined);
    if (!first || Math.abs(now - first.mtimeMs) > KEPT_FOR) await this.remove();
  }

  /** Undefined if the part is not here, or a kill cut it short. */
  async read(name: string): Promise<PartText | undefined> {
    try {
      const content = await readFile(this.fileOf(name));
      const end = content.indexOf("\n");
      const text = String(gunzipSync(content.subarray(end + 1)));
      return text === "" ? undefined : { text, next: content.toString("utf8", 0, end) };
    } catch {
      return undefined;
    }
  }

  /** The last part is not kept, since nothing is left to ask for after it. */
  async write(name: string, gzipped: Buffer, next: string | undefined): Promise<void> {
    if (!next) return;
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await writeFile(this.fileOf(name), [`${next}\n`, gzipped], { mode: 0o600 });
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }

  private fileOf(name: string): string {
    return join(this.folder, digest([this.url, name], 32));
  }
}
