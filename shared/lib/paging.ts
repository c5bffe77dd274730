import * as z from "zod";
import { compare } from "./collections.ts";
import { DomainError } from "./errors.ts";

export const PageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(100).default(50),
  cursor: z.string().max(4096).optional(),
});
export type PageQuery = z.infer<typeof PageQuery>;

export const PageInfo = z.object({ hasMore: z.boolean(), nextCursor: z.string().optional() }).meta({ id: "Page" });

export const listOf = <Item extends z.ZodType>(item: Item) => z.object({ items: z.array(item), page: PageInfo });

export interface Page<T> {
  items: T[];
  page: z.infer<typeof PageInfo>;
}

// A cursor holds the last item's sort key, so a list that changes between pages neither skips nor repeats.
export const encodeCursor = (key: string): string =>
  btoa(encodeURIComponent(`k${key}`))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

export function decodeCursor(cursor: string): string {
  try {
    const text = decodeURIComponent(atob(cursor.replaceAll("-", "+").replaceAll("_", "/")));
    if (text.startsWith("k")) return text.slice(1);
  } catch {
    // Not base64. It is refused below, like any other malformed cursor.
  }
  throw new DomainError("cursor_invalid", "The cursor is not one that this list gave out. Start again without it.");
}

/** Makes a page of rows that already follow the cursor. Fetch `limit + 1` of them, to learn whether more remain. */
export function toPage<T>(rows: readonly T[], limit: number, keyOf: (item: T) => string): Page<T> {
  const items = rows.slice(0, limit);
  const last = rows.length > limit ? items.at(-1) : undefined;
  return {
    items,
    page: last === undefined ? { hasMore: false } : { hasMore: true, nextCursor: encodeCursor(keyOf(last)) },
  };
}

/** Sorts a whole list by a unique key, and cuts out one page. */
export function paginate<T>(
  all: readonly T[],
  { limit, cursor }: PageQuery,
  keyOf: (item: T) => string,
  order: "ascending" | "descending" = "ascending",
): Page<T> {
  const sign = order === "ascending" ? 1 : -1;
  const after = cursor ? decodeCursor(cursor) : undefined;
  const rows = all
    .map((item) => ({ item, key: keyOf(item) }))
    .filter(({ key }) => after === undefined || sign * compare(key, after) > 0)
    .sort((a, b) => sign * compare(a.key, b.key))
    .map(({ item }) => item);
  return toPage(rows, limit, keyOf);
}
