import * as z from "zod";
import { isDaemon, isFinished, type Pod } from "./pod.ts";

/** Every pod in the Pending phase, as kubectl counts them. Each is in exactly one of the parts. */
export const PendingPods = z
  .object({
    total: z.number(),
    unscheduled: z.number().describe("Waiting for a node, and in none of the other parts."),
    gated: z.number().describe("Held by a scheduling gate."),
    daemonSet: z.number().describe("DaemonSet pods that wait for room on their own node."),
    starting: z.number().describe("On a node, with containers that have not started."),
    terminating: z.number().describe("Deleted before they started."),
  })
  .meta({ id: "PendingPods" });
export type PendingPods = z.infer<typeof PendingPods>;

export type PendingPart = Exclude<keyof PendingPods, "total">;

/** Undefined for a pod that is not pending. */
export function pendingPartOf(pod: Pod): PendingPart | undefined {
  const hasNode = pod.nodeName !== undefined;
  if (hasNode ? pod.phase !== "Pending" : isFinished(pod)) return undefined;
  if (pod.deletedAt !== undefined) return "terminating";
  if (hasNode) return "starting";
  if (isDaemon(pod)) return "daemonSet";
  return pod.placement.gated ? "gated" : "unscheduled";
}

export function countPending(pods: Iterable<Pod>): PendingPods {
  const counts = { total: 0, unscheduled: 0, gated: 0, daemonSet: 0, starting: 0, terminating: 0 };
  for (const pod of pods) {
    const part = pendingPartOf(pod);
    if (!part) continue;
    counts[part]++;
    counts.total++;
  }
  return counts;
}
