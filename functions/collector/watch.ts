import * as z from "zod";
import { SECOND } from "../../shared/lib/time.ts";
import { recordKey } from "../../shared/resources/inventory.ts";
import { KubernetesError } from "../upstream/kubernetes-errors.ts";
import { compact } from "./chunks.ts";
import type { RecordChange } from "./steps.ts";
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

/** `head` counts every kind's writes, so a quiet kind never reaches it: an empty watch also means caught up. */
export async function watchUntil(
  { client, kind, endpoint }: KindJob,
  head: string,
  start: string,
  skipped: string[] = [],
) {
  const steps: RecordChange[] = [];
  const malformed = new Set(skipped);
  let cursor = start;
  for (let watches = 0; !reaches(cursor, head); watches++) {
    if (watches === MOST_WATCHES) throw new KubernetesError("expired", "It changes faster than it can be read.");
    const before = steps.length;
    const startedAt = Date.now();
    await client.watch(endpoint, cursor, ({ type, object }) => {
      const metadata = ObjectIdentity.safeParse(object).data?.metadata;
      if (!metadata?.resourceVersion) throw new KubernetesError("expired", "A watch event names no object.");
      cursor = metadata.resourceVersion;
      if (type === "BOOKMARK") return;
      const key = recordKey(metadata);
      const record = type === "DELETED" ? undefined : kind.read(object, endpoint.version);
      if (record || type === "DELETED") malformed.delete(key);
      else malformed.add(key);
      steps.push({ key, record: record && compact([record])[0] });
    });
    if (steps.length > before || reaches(cursor, head)) continue;
    // Silence is evidence only if it lasted: a proxy, or a server that is shutting down, ends a watch at once.
    if (Date.now() - startedAt < SECOND / 2) throw new KubernetesError("expired", "The watch ended early.");
    break;
  }
  return { steps, cursor, malformed: [...malformed] };
}

export const reaches = (version: string, other: string) =>
  version.length === other.length ? version >= other : version.length > other.length;
