import { closest, distance } from "fastest-levenshtein";
import { unique } from "../lib/collections.ts";

const plain = (name: string) => name.toLowerCase().replace(/[-_]/g, "");

/** The known name that `given` is most likely a slip for. */
export function nearest(given: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const best = closest(plain(given), known.map(plain));
  const isNear = distance(plain(given), best) <= (best.length > 3 ? 2 : 1);
  return isNear ? known.find((name) => plain(name) === best) : undefined;
}

const MOST_LISTED = 25;

/** A sentence that helps whoever wrote `given` where one of `known` belongs. */
export function suggest(given: string, known: readonly string[]): string {
  const near = nearest(given, known);
  if (near !== undefined) return `Did you mean "${near}"?`;
  if (known.length === 0) return "None is defined.";
  return `Use one of: ${unique(known).slice(0, MOST_LISTED).join(", ")}${known.length > MOST_LISTED ? ", …" : "."}`;
}
