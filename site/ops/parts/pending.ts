import { plural } from "../../../shared/lib/text.ts";
import type { PendingPart, PendingPods } from "../../../shared/resources/pending.ts";

/** Each part that has any pods, as in "2 held by a gate". */
export function pendingParts(pending: PendingPods): string[] {
  const words: Record<PendingPart, (count: number) => string> = {
    unscheduled: (count) => `${count} waiting for a node`,
    gated: (count) => `${count} held by a gate`,
    daemonSet: (count) => plural(count, "DaemonSet pod"),
    starting: (count) => `${count} starting on a node`,
    terminating: (count) => `${count} being deleted`,
  };
  return (Object.keys(words) as PendingPart[]).flatMap((part) => (pending[part] > 0 ? words[part](pending[part]) : []));
}
