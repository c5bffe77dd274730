import { isDefined } from "../../lib/collections.ts";
import { DomainError } from "../../lib/errors.ts";
import { type Clock, iso, isStale } from "../../lib/time.ts";
import type { Inventory } from "../inventory.ts";
import { OUTSIDE_NAMESPACES } from "../inventory.ts";
import type { Kind } from "../kind.ts";
import type { CoverageGap, Freshness } from "./model.ts";

/** A cluster's inventory at the moment of a request. */
export interface InventoryReader extends Clock {
  inventory: Inventory;
}

/** A kind whose latest refresh failed keeps its earlier records, which are served with their age. */
export function hasRecords(kind: Kind, inventory: Inventory): boolean {
  const { state, asOf } = inventory.coverage(kind);
  return state === "available" || (state !== "denied" && state !== "absent" && asOf !== undefined);
}

export const isServed = (kind: Kind, inventory: Inventory): boolean => inventory.coverage(kind).state !== "absent";

export function freshnessOf(kinds: readonly Kind[], reader: InventoryReader): Freshness {
  const { inventory } = reader;
  const times = kinds
    .filter((kind) => hasRecords(kind, inventory))
    .map((kind) => inventory.coverage(kind).asOf)
    .filter(isDefined);
  const asOf = times.length > 0 ? Math.min(...times) : undefined;
  return {
    asOf: iso(asOf),
    stale: asOf !== undefined && isStale(asOf, reader),
    gaps: kinds.map((kind) => gapOf(kind, reader)).filter(isDefined),
  };
}

function gapOf(of: Kind, reader: InventoryReader): CoverageGap | undefined {
  const { group, kind, plural } = of;
  const { state, asOf, skipped, error } = reader.inventory.coverage(of);
  const name = group ? `${plural}.${group}` : plural;
  const gap = (state: CoverageGap["state"], message: string) => ({ group, kind, state, message, asOf: iso(asOf) });
  if (error === OUTSIDE_NAMESPACES) return gap("denied", `Not reading ${name}. ${error}`);
  if (state === "denied") return gap(state, `The cluster refuses to list ${name}. Apply "fleetlamp manifest rbac".`);
  if (state === "absent") return gap(state, `The cluster does not serve ${name}.`);
  if (state === "error") return gap(state, `Reading ${name} failed${error ? `: ${error}` : "."}`);
  if (state === "syncing") return gap(state, `Still reading ${name}. Try again shortly.`);
  if (asOf !== undefined && isStale(asOf, reader)) return gap("stale", `Last read ${name} at ${iso(asOf)}.`);
  return skipped ? gap("partial", `Left out ${skipped} of the ${name} as malformed.`) : undefined;
}

/** Throws if none of the kinds could be read, because an empty answer would look like "there are none". */
export function requireRecords(kinds: readonly Kind[], reader: InventoryReader): void {
  const served = kinds.filter((kind) => isServed(kind, reader.inventory));
  if (served.some((kind) => hasRecords(kind, reader.inventory))) return;
  const { gaps } = freshnessOf(served, reader);
  const gap = gaps.find(({ state }) => state !== "denied") ?? gaps[0];
  if (!gap) return;
  if (gap.state === "denied") throw new DomainError("upstream_denied", gap.message);
  throw gap.state === "error"
    ? new DomainError("upstream_error", gap.message)
    : new DomainError("syncing", gap.message);
}
