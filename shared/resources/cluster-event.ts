import * as z from "zod";
import { groupOf, Metadata } from "../kubernetes/object.ts";
import { parseTime } from "../lib/time.ts";
import { healthy } from "./health.ts";
import { defineKind, type RecordOf } from "./kind.ts";
import { count, optionalText } from "./wire.ts";

export const LONGEST_MESSAGE = 1024;

/** Events on objects with no namespace: nodes, pools and claims, but not the far more numerous pods. */
export const clusterEvent = defineKind({
  group: "",
  kind: "Event",
  plural: "events",
  versions: ["v1"],
  namespaced: true,
  fieldSelector: "involvedObject.namespace=",
  journaled: true,
  internal: true,
  schema: z.object({
    metadata: Metadata,
    involvedObject: z.object({ apiVersion: optionalText, kind: optionalText, name: optionalText, uid: optionalText }),
    type: optionalText,
    reason: optionalText,
    message: optionalText,
    count,
    lastTimestamp: optionalText,
    // An event that was written through events.k8s.io has these two fields in place of the two above.
    eventTime: z.string().nullish(),
    series: z.object({ count, lastObservedTime: optionalText }).optional(),
  }),
  reduce: ({ metadata, involvedObject: { apiVersion, kind = "", name = "", uid }, series, ...event }) => ({
    subject: { group: groupOf(apiVersion), kind, name, uid },
    warning: event.type === "Warning",
    reason: event.reason ?? "",
    message: event.message?.slice(0, LONGEST_MESSAGE),
    count: series?.count ?? event.count ?? 1,
    at: parseTime(series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? metadata.creationTimestamp),
  }),
  health: () => healthy(),
  detail: ({ subject, reason }) => ({ subject, reason }),
});
export type ClusterEvent = RecordOf<typeof clusterEvent>;
