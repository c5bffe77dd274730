import { version } from "../../package.json";
import type { CapacitySnapshot } from "../../shared/capacity/snapshot.ts";
import { isObject } from "../../shared/lib/collections.ts";
import { parseJson } from "../../shared/lib/json.ts";
import type { CachedCapacity } from "../collector/capacity.ts";
import type { Env } from "../env.ts";
import { capacityKey, readCache } from "./kv.ts";

/** Only a Collector writes the key, so a value that this release wrote is trusted. */
const isOurs = (value: unknown): value is CachedCapacity => isObject(value) && value.release === version;

export async function cachedCapacity(env: Env, cluster: string): Promise<CapacitySnapshot | undefined> {
  const value = parseJson((await readCache(env.CACHE, capacityKey(cluster))) ?? "");
  return isOurs(value) ? value.snapshot : undefined;
}
