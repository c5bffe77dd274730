import { sortBy } from "../lib/collections.ts";
import { DomainError } from "../lib/errors.ts";
import { digest } from "../lib/hash.ts";
import type { Page } from "../lib/paging.ts";

/** A place in a list. `version` names the list's keys, or the epoch of the activity log. */
interface Position {
  version: string;
  index: number;
}

const invalid = (why: string) => new DomainError("capacity_cursor_invalid", `${why} Start again without the cursor.`);

/** `scope` identifies the list: the cluster, the route and the filters. */
export const writeCursor = (scope: unknown, { version, index }: Position): string =>
  `${digest(scope)}-${version}-${index}`;

export function readCursor(scope: unknown, cursor: string): Position {
  const [, list, version, index] = /^([0-9a-f]{16})-([0-9a-f]{16})-(\d{1,15})$/.exec(cursor) ?? [];
  if (version === undefined) throw invalid("The cursor is not one that Fleetlamp gave out.");
  if (list !== digest(scope)) throw invalid("The cursor belongs to another cluster, route or set of filters.");
  return { version, index: Number(index) };
}

/**
 * Items are in the order of their keys, unless `order` gives a figure to sort by first. The cursor depends only on the
 * keys and their order. If it depended on the items' values, each metrics sample would invalidate it.
 */
export function pageOf<T>(
  all: readonly T[],
  keyOf: (item: T) => string,
  scope: unknown,
  { limit, cursor }: { limit: number; cursor?: string },
  order?: { figureOf: (item: T) => number; descending: boolean },
): Page<T> {
  const keyed = all.map((item) => ({ item, key: keyOf(item), figure: order?.figureOf(item) ?? 0 }));
  const rows = sortBy(
    keyed,
    ({ figure }) => figure,
    ({ key }) => key,
  );
  if (order?.descending) rows.reverse();
  const version = digest(rows.map(({ key }) => key));
  const from = cursor ? readCursor(scope, cursor) : { version, index: 0 };
  if (from.version !== version)
    throw invalid("The list has gained, lost or reordered items since the cursor was given out.");

  const index = from.index + limit;
  const hasMore = index < rows.length;
  return {
    items: rows.slice(from.index, index).map(({ item }) => item),
    page: { hasMore, nextCursor: hasMore ? writeCursor(scope, { version, index }) : undefined },
  };
}
