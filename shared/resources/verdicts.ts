import type { Condition } from "../kubernetes/conditions.ts";
import { Health, progressing, type Verdict } from "./health.ts";

export const NOT_SEEN: Verdict = progressing("The controller has not seen the latest change");
export const NOT_REPORTED: Verdict = progressing("The controller has not reported yet");

export const explain = (condition: Condition | undefined): string | undefined =>
  condition?.message || condition?.reason;

/** Whether a status describes an earlier generation. If either generation is missing, it counts as current. */
export const isOutdated = ({ observedGeneration }: { observedGeneration?: number }, generation = 0): boolean =>
  observedGeneration !== undefined && observedGeneration < generation;

/** A health value that a controller wrote itself. A value that Argo CD does not define becomes Unknown. */
export const reported = (health: string | undefined, message?: string): Verdict => ({
  health: Health.safeParse(health).data ?? "Unknown",
  message: message || undefined,
});

/** For kinds that report one phase. A phase missing from the table is unknown, and is named. */
export function byPhase(table: Record<string, Health>, phase: string | undefined, message?: string): Verdict {
  if (!phase) return NOT_REPORTED;
  const health = (Object.hasOwn(table, phase) && table[phase]) || "Unknown";
  return { health, message: message || (health === "Healthy" ? undefined : `The phase is ${phase}`) };
}
