import type { CollectorContext, Refresh } from "./context.ts";

export const POLLING_SCHEMA = "";

/** What polling saw, for the Journal's deployment record. */
export function polledEvents(_context: CollectorContext, _refresh: Refresh): never[] {
  return [];
}
