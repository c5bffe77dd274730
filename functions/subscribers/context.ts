import type { Config } from "../../shared/config/config.ts";
import type { Env } from "../env.ts";

/** What the parts of the Subscribers object share. */
export interface SubscribersContext {
  env: Env;
  config: Config;
  sql: SqlStorage;
  kv: SyncKvStorage;
  transaction<T>(run: () => T): T;
  /** Makes sure that the alarm fires by then. */
  wakeBy(time: number): Promise<void>;
}

/** 128 random bits. */
export const newToken = (): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
