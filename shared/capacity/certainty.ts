import type { Certainty } from "./model/common.ts";
import type { SourceCoverage } from "./model/envelope.ts";

export function certaintyOf({ status, scope, itemCount }: SourceCoverage): Certainty {
  if (status === "available") return scope === "cluster" ? "exact" : "lower_bound";
  return status === "partial" && itemCount !== undefined ? "lower_bound" : "unknown";
}

/** Of a figure that rests on both. Bounds that point opposite ways say nothing. */
export function weaker(a: Certainty, b: Certainty): Certainty {
  if (a === "exact") return b;
  return b === "exact" || a === b ? a : "unknown";
}

/** Of a figure that either would settle. */
export const better = (a: Certainty, b: Certainty): Certainty => (a === "unknown" || b === "exact" ? b : a);

const INVERSE = { exact: "exact", unknown: "unknown", lower_bound: "upper_bound", upper_bound: "lower_bound" } as const;

/** Taking away at least so much leaves at most so much. */
export const ofDifference = (left: Certainty, right: Certainty): Certainty => weaker(left, INVERSE[right]);
