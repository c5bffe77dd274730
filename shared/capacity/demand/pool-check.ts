import type { Mismatch, PoolEvaluation } from "../model/demand.ts";

/** A reason that a pool cannot take a pod, or the name of a predicate that could not be decided. */
export type PoolCheck = Mismatch | string;

export const mismatch = (
  predicate: string,
  sourcePath: string,
  observedValues: string[],
  expectedValues: string[],
  explanation: string,
): Mismatch => ({ predicate, sourcePath, observedValues, expectedValues, confidence: "high", explanation });

export const isMismatch = (check: PoolCheck): check is Mismatch => typeof check !== "string";

export function resultOf(checks: readonly PoolCheck[]): PoolEvaluation["result"] {
  if (checks.some(isMismatch)) return "incompatible";
  return checks.length > 0 ? "unknown" : "declared_compatible";
}
