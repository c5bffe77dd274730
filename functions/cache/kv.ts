import { SECOND } from "../../shared/lib/time.ts";
import { logError } from "../log.ts";

export const PUBLIC_MODEL_KEY = "public";
export const capacityKey = (cluster: string) => `capacity/${cluster}`;

/** The least that KV allows. */
const EDGE_CACHE_SECONDS = 30;

/** A failing KV is a miss: the reader asks the value's owner instead. */
export async function readCache(kv: KVNamespace, key: string): Promise<string | undefined> {
  try {
    return (await kv.get(key, { cacheTtl: EDGE_CACHE_SECONDS })) ?? undefined;
  } catch (error) {
    logError("cache_read_failed", error, { key });
    return undefined;
  }
}

/** The one writer of a key. KV takes one write a second a key, so a write may wait, and a newer value overtakes it. */
export class CacheWriter<T extends object = object> {
  private nextWriteAt = 0;
  private waiting: T | undefined;
  private last = Promise.resolve(true);

  constructor(
    private readonly kv: KVNamespace,
    private readonly key: string,
    private readonly toJson: (value: T) => string = JSON.stringify,
  ) {}

  /** False if KV refused it. */
  write(value: T): Promise<boolean> {
    if (!this.waiting) this.last = this.last.then(() => this.flush());
    this.waiting = value;
    return this.last;
  }

  delete(): Promise<void> {
    return this.kv.delete(this.key);
  }

  private async flush(): Promise<boolean> {
    if (Date.now() < this.nextWriteAt) await scheduler.wait(this.nextWriteAt - Date.now());
    const value = this.waiting;
    this.waiting = undefined;
    try {
      if (value) await this.kv.put(this.key, this.toJson(value));
      return true;
    } catch (error) {
      logError("cache_write_failed", error, { key: this.key });
      return false;
    } finally {
      this.nextWriteAt = Date.now() + SECOND;
    }
  }
}
