import * as z from "zod";
import { KubernetesError } from "../../shared/connections/kubernetes-errors.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { recordKey } from "../../shared/resources/inventory.ts";
import type { RecordChange } from "./changes.ts";
import { compact } from "./chunks.ts";
import type { KindJob } from "./sync-kind.ts";

const MOST_WATCHES = 20;

export const ObjectIdentity = z.compile(
  z.object({
    metadata: z.object({
      name: z.string().default(""),
      namespace: z.string().optional(),
      resourceVersion: z.string().optional(),
    }),
  }),
);

/**
 * Watches one kind from `start` until it has caught up with the resourceVersion `latest`. That version rises with writes
 * to any kind, so a quiet kind never reaches it. A watch that brings no events therefore also counts as caught up.
 */
export async function watchUntil(
  { client, kind, endpoint }: KindJob,
  latest: string,
  start: string,
  skipped: string[] = [],
) {
  const updates: RecordChange[] = [];
  const malformed = new Set(skipped);
  let cursor = start;
  for (let watches = 0; !reaches(cursor, latest); watches++) {
    if (watches === MOST_WATCHES) throw new KubernetesError("expired", "It changes faster than it can be read.");
    const before = updates.length;
    const ranFor = await client.watch(endpoint, cursor, ({ type, object }) => {
      const metadata = ObjectIdentity.safeParse(object).data?.metadata;
      if (!metadata?.resourceVersion) throw new KubernetesError("expired", "A watch event names no object.");
      cursor = metadata.resourceVersion;
      if (type === "BOOKMARK") return;
      const key = recordKey(metadata);
      const record = type === "DELETED" ? undefined : kind.read(object, endpoint.version);
      if (record || type === "DELETED") malformed.delete(key);
      else malformed.add(key);
      updates.push({ key, record: record && compact([record])[0] });
    });
    if (updates.length > before || reaches(cursor, latest)) continue;
    // An empty watch counts only if it ran its time. A proxy, or a server that is shutting down, ends it at once.
    if (ranFor < SECOND / 2) throw new KubernetesError("expired", "The watch ended early.");
    break;
  }
  return { updates, cursor, malformed: [...malformed] };
}

/** Compares resourceVersions, which are decimal integers of any length. */
export const reaches = (version: string, other: string) =>
  version.length === other.length ? version >= other : version.length > other.length;
