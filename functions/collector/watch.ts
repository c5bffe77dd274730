import * as z from "zod";
import { scopesOf } from "../../shared/connections/discovery.ts";
import { KubernetesError } from "../../shared/connections/kubernetes-errors.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { recordKey } from "../../shared/resources/inventory.ts";
import { deletionOf, editOf, type RecordEdit } from "./change-log.ts";
import { MOST_CHANGES } from "./changes.ts";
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

/** A kind that is read namespace by namespace has a resourceVersion for each, and its cursor holds them all. */
export const joinCursors = (versions: (string | undefined)[]) =>
  versions.every(Boolean) ? versions.join() : undefined;

/** Watches each of a kind's lists from its part of the cursor. Undefined when the cursor cannot be used. */
export async function watchScopes(job: KindJob, cursor: string, skipped: string[] = []) {
  const versions = cursor.split(",");
  const scopes = scopesOf(job.endpoint).map((endpoint, index) => ({ endpoint, start: versions[index] ?? "" }));
  const latest = scopes[0] && (await job.client.latestVersion(scopes[0].endpoint));
  // After an etcd restore the cursor may be ahead of the cluster. A watch from there would succeed and send nothing.
  if (!latest || !scopes.every(({ start }) => start && reaches(latest, start))) return undefined;

  const watched = await Promise.all(
    scopes.map(({ endpoint, start }) => {
      const own = skipped.filter((key) => !endpoint.namespace || key.startsWith(`${endpoint.namespace}/`));
      return watchUntil({ ...job, endpoint }, latest, start, own);
    }),
  );
  return {
    updates: watched.flatMap(({ updates }) => updates),
    cursor: joinCursors(watched.map(({ cursor }) => cursor)),
    malformed: watched.flatMap(({ malformed }) => malformed),
  };
}

/**
 * Watches one list from `start` until it has caught up with the resourceVersion `latest`. That version rises with writes
 * to any kind, so a quiet kind never reaches it. A watch that brings no events therefore also counts as caught up.
 */
export async function watchUntil(
  { client, kind, endpoint }: KindJob,
  latest: string,
  start: string,
  skipped: string[] = [],
) {
  const updates: RecordEdit[] = [];
  let size = 0;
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
      const edit = record ? editOf(record, kind) : deletionOf(key);
      updates.push(edit);
      size += edit.text.length;
      if (size > MOST_CHANGES) throw new KubernetesError("expired", "More has changed than is worth watching.");
    });
    if (updates.length > before || reaches(cursor, latest)) continue;
    // An empty watch counts only if it ran its time. A proxy, or a server that is shutting down, ends it at once.
    if (ranFor < SECOND / 2) throw new KubernetesError("expired", "The watch ended early.");
    break;
  }
  return { updates, cursor, malformed: [...malformed] };
}

/** Compares resourceVersions, which are decimal integers of any length. */
const reaches = (version: string, other: string) =>
  version.length === other.length ? version >= other : version.length > other.length;
