import * as z from "zod";
import { isDefined } from "../lib/collections.ts";
import { iso, parseTime, SECOND } from "../lib/time.ts";

// Paralus's swagger and its server disagree on keys, times, numbers and enums. These schemas read both, and list
// every field that may be served. Fields that they omit (tokens, proxies, annotations, addresses) are dropped.

/** Go omits zero values, so a field may be missing. A malformed field is ignored, so that its cluster is still listed. */
const maybe = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);

const each = <T extends z.ZodType>(item: T) =>
  maybe(z.array(maybe(item)).transform((items) => items.filter(isDefined)));

const text = maybe(z.string().min(1));
const int64 = maybe(
  z.union([
    z.number(),
    z
      .string()
      .regex(/^-?\d+$/)
      .transform(Number),
  ]),
);

const Timestamp = z
  .object({ seconds: int64, nanos: int64 })
  .transform(({ seconds = 0, nanos = 0 }) => seconds * SECOND + nanos / 1e6);

/** Go's zero time, which lies in the year 1, means "never". */
const time = maybe(
  z
    .union([z.string().transform(parseTime), Timestamp])
    .pipe(z.number().positive().max(8.64e15))
    .transform((at) => iso(at)),
);

const HEALTH = ["EDGE_IGNORE", "EDGE_HEALTHY", "EDGE_UNHEALTHY", "EDGE_DISCONNECTED"];

const Condition = z.object({ type: text, status: text, reason: text, lastUpdated: time });

const Status = z.object({ conditions: each(Condition), publishedBlueprint: text });

const Resources = z.object({
  cpuCount: int64,
  memoryKB: int64,
  ephemeralStorageKB: int64,
  podsCount: int64,
  gpuCount: int64,
});

const WireNode = z.object({
  metadata: z.object({ name: z.string() }),
  spec: maybe(
    z.object({
      unschedulable: maybe(z.boolean()),
      taints: each(z.object({ key: z.string(), value: text, effect: text })),
    }),
  ),
  status: maybe(
    z.object({
      state: text,
      conditions: each(z.object({ type: z.string(), status: text, reason: text, lastTransitionTime: time })),
      nodeInfo: maybe(z.object({ kubeletVersion: text, osImage: text, architecture: text })),
      capacity: maybe(Resources),
      allocatable: maybe(Resources),
      allocated: maybe(Resources),
    }),
  ),
});
export type WireNode = z.infer<typeof WireNode>;

const ClusterData = z.object({
  provider: text,
  displayName: text,
  display_name: text,
  health: maybe(z.union([z.string(), z.number().transform((index) => HEALTH[index])])),
  clusterBlueprint: text,
  cluster_blueprint: text,
  clusterStatus: maybe(Status),
  cluster_status: maybe(Status),
  nodes: each(WireNode),
});

const degrees = maybe(z.union([z.number(), z.string().trim().min(1).transform(Number)]).pipe(z.number()));

export const WireCluster = z.object({
  metadata: z.object({
    name: z.string().min(1),
    project: z.string(),
    displayName: text,
    description: text,
    labels: maybe(z.record(z.string(), z.string())),
    createdAt: time,
    modifiedAt: time,
  }),
  spec: maybe(
    z.object({
      clusterType: text,
      shareMode: text,
      metro: maybe(
        z.object({
          name: text,
          city: text,
          state: text,
          country: text,
          countryCode: text,
          latitude: degrees,
          longitude: degrees,
        }),
      ),
      params: maybe(z.object({ environmentProvider: text, kubernetesProvider: text, provisionEnvironment: text })),
      clusterData: maybe(ClusterData),
    }),
  ),
});
export type WireCluster = z.infer<typeof WireCluster>;

/** An empty list has no `items`. */
export const WireList = z
  .object({ kind: text, metadata: maybe(z.object({ count: int64 })), items: z.array(z.unknown()).nullish() })
  .refine(({ kind, metadata, items }) => kind === "ClusterList" || metadata || items);

export const WireError = z.object({ code: z.number(), message: z.string().default("") });

export const WireDownload = z.object({ data: z.base64() });
