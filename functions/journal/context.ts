import type { Config } from "../../shared/config/config.ts";
import type { Env } from "../env.ts";

/** What the Journal's parts share. */
export interface JournalContext {
  env: Env;
  config: Config;
  sql: SqlStorage;
  kv: SyncKvStorage;
  /** Runs in one storage transaction. Calls may be nested. */
  transaction<T>(run: () => T): T;
  /** Rises after a rollback or an import. A part that caches stored data must then read it again. */
  generation(): number;
  /** Says that status may have changed: it is evaluated and published within a second. */
  changed(): void;
  /** Makes sure that the alarm fires by then. */
  wakeBy(time: number): Promise<void>;
}

export const newId = (): string => crypto.randomUUID().replaceAll("-", "").slice(-12);
