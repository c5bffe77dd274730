import type { Certainty } from "./model/common.ts";
import type { SourceCoverage } from "./model/envelope.ts";

export function certaintyOf({ status, scope, itemCount }: SourceCoverage): Certainty {
  if (status === "available") return scope === "cluster" ? "exact" : "lower_bound";
  return status === "partial" && itemCount !== undefined ? "lower_bound" : "unknown";
}

/** The certainty of a figure that needs both sources. A lower bound with an upper bound is unknown. */
export function weaker(a: Certainty, b: Certainty): Certainty {
  if (a === "exact") return b;
  return b === "exact" || a === b ? a : "unknown";
}

/** The certainty of a figure for which either source is enough. */
export const better = (a: Certainty, b: Certainty): Certainty => (a === "unknown" || b === "exact" ? b : a);

const INVERSE = { exact: "exact", unknown: "unknown", lower_bound: "upper_bound", upper_bound: "lower_bound" } as const;

/** The certainty of left minus right. Subtracting a lower bound gives an upper bound. */
export const ofDifference = (left: Certainty, right: Certainty): Certainty => weaker(left, INVERSE[right]);
