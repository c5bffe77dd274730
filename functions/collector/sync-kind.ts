import * as z from "zod";
import { type Endpoint, scopesOf } from "../../shared/connections/discovery.ts";
import { causeOf } from "../../shared/connections/kubernetes-errors.ts";
import { sortBy } from "../../shared/lib/collections.ts";
import { HOUR, SECOND } from "../../shared/lib/time.ts";
import { type Change, type Changes, recordKey } from "../../shared/resources/inventory.ts";
import type { Kind } from "../../shared/resources/kind.ts";
import { checkObjectCount, type KubernetesClient } from "../upstream/kubernetes.ts";
import { changesBetween, changesFrom } from "./changes.ts";
import type { KindRecords } from "./kind-records.ts";
import type { KindState, RecordStore } from "./store.ts";
import { joinCursors, ObjectIdentity, watchScopes } from "./watch.ts";

/** An etcd restore can rewrite history without any watch noticing. */
const RELIST_AFTER = HOUR;
/** After a list this slow, its cursor might expire before the next refresh. */
const SLOW_LIST = 10 * SECOND;
const MOST_MALFORMED = 200;

export interface KindJob {
  client: KubernetesClient;
  kind: Kind;
  endpoint: Endpoint;
  previous: KindState | undefined;
  store: RecordStore;
  stored: KindRecords;
}

export interface KindResult {
  state: KindState;
  /** Absent when the stored records are still current. */
  records?: KindRecords;
  changes?: Change[];
  continuity: ReturnType<Changes["continuity"]>;
}

/** Brings one kind up to date, by watch if its cursor is still valid. Throws rather than return a partial list. */
export async function syncKind(job: KindJob): Promise<KindResult> {
  const { kind, endpoint, previous } = job;
  if (kind.only) return readOne(job);
  const relistIsDue = Date.now() - (previous?.listedAt ?? 0) >= RELIST_AFTER;
  if (relistIsDue && !kind.journaled) return relistWithRetry(job);
  const canResume = previous?.version === endpoint.version && !kind.polled;
  const resumed = canResume ? await resume(job, previous) : undefined;
  if (!resumed) return relistWithRetry(job);
  if (!relistIsDue) return resumed;

  // The routine relist follows the watch, so that no change between two refreshes is missed.
  const listed = await relistWithRetry({ ...job, stored: resumed.records ?? job.stored });
  if (listed.continuity === "initial") return { ...listed, changes: resumed.changes };
  return { ...listed, changes: [...(resumed.changes ?? []), ...(listed.changes ?? [])], continuity: "watched" };
}

/**
 * Undefined when the kind should be listed instead: the cursor has expired, watching is denied, or it has failed twice
 * in a row. One failure is not enough, because lists would add to the load of a struggling server.
 */
const resume = (job: KindJob, previous: KindState) =>
  catchUp(job, previous, job.stored).catch((error) => {
    const cause = causeOf(error);
    const shouldList = cause === "expired" || cause === "denied" || (cause === "failed" && previous.state === "error");
    if (!shouldList) throw error;
  });

/** A continue token can expire too, so a list gets one more try. */
const relistWithRetry = async (job: KindJob) => (await relist(job).catch(undefinedIfExpired)) ?? relist(job);

function undefinedIfExpired(error: unknown): undefined {
  if (causeOf(error) !== "expired") throw error;
}

async function readOne({ client, kind, store, endpoint: { path, version } }: KindJob): Promise<KindResult> {
  const asOf = Date.now();
  const object = await client.get(path, z.looseObject({ metadata: z.object({}).loose() })).catch((error) => {
    if (causeOf(error) !== "absent") throw error;
  });
  const record = object && kind.read(object, version);
  const list = store.newList(kind);
  if (record) list.add(record);
  const skipped = object && !record ? 1 : undefined;
  return {
    state: { state: "available", version, asOf, count: list.count, skipped },
    records: list.finish(),
    continuity: "relisted",
  };
}

async function relist(job: KindJob): Promise<KindResult> {
  const { client, kind, endpoint, previous, store } = job;
  const listedAt = Date.now();
  const list = store.newList(kind);
  const malformed: string[] = [];
  const onPage = (items: unknown[]) => {
    for (const item of items) {
      const record = kind.read(item, endpoint.version);
      if (record) list.add(record);
      else malformed.push(recordKey(ObjectIdentity.safeParse(item).data?.metadata ?? { name: "" }));
    }
    checkObjectCount(list.count, kind.most);
  };
  // Namespaces are listed in the order in which their records are stored.
  const versions: (string | undefined)[] = [];
  for (const [index, scope] of sortBy(scopesOf(endpoint).entries(), ([, { namespace }]) => `${namespace}/`))
    versions[index] = await client.list(scope, onPage, {
      brief: kind.polled,
      pageSize: kind.pageSize,
      most: kind.most,
    });
  const cursor = joinCursors(versions);
  const listed = list.finish();

  const state: KindState = {
    state: "available",
    version: endpoint.version,
    asOf: listedAt,
    listedAt,
    cursor,
    count: list.count,
    ...skipping(malformed, malformed.length),
  };
  const later =
    Date.now() - listedAt > SLOW_LIST && !kind.polled
      ? await catchUp(job, state, listed).catch(undefinedIfExpired)
      : undefined;
  const records = later?.records ?? listed;
  const isFirst = previous?.listedAt === undefined;
  // When too much differs to hold, everything is derived afresh, as on a first read.
  const changes = kind.journaled && !isFirst ? changesBetween(job.stored.scan(), records.scan()) : [];
  return {
    state: later?.state ?? state,
    records,
    changes,
    continuity: isFirst || !changes ? "initial" : "relisted",
  };
}

/** Watches from the stored cursor. Undefined when that cursor cannot be used. */
async function catchUp(job: KindJob, from: KindState, stored: KindRecords): Promise<KindResult | undefined> {
  const asOf = Date.now();
  const watched = from.cursor && (await watchScopes(job, from.cursor, from.malformed));
  if (!watched) return undefined;

  const { updates, cursor, malformed } = watched;
  const { changes, edits, growth } = changesFrom(stored, updates);
  const count = (job.kind.ephemeral && stored === job.stored && updates.length > 0 ? 0 : (from.count ?? 0)) + growth;
  checkObjectCount(count, job.kind.most);
  const skipped = (from.skipped ?? 0) - (from.malformed?.length ?? 0) + malformed.length;
  return {
    state: {
      state: "available",
      version: from.version,
      asOf,
      listedAt: from.listedAt,
      cursor,
      count,
      ...skipping(malformed, skipped),
    },
    records: edits.length > 0 ? stored.with(edits) : undefined,
    changes,
    continuity: "watched",
  };
}

const skipping = (malformed: string[], skipped: number) =>
  skipped > 0 ? { skipped, malformed: malformed.slice(0, MOST_MALFORMED) } : {};
