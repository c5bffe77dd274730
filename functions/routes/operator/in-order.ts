import { type Page, type PageQuery, paginate } from "../../../shared/lib/paging.ts";

/** One page of a list that keeps the order in which it was given, such as the config's. */
export const paginateInOrder = <T>(all: readonly T[], query: PageQuery): Page<T> =>
  paginate(all, query, (item) => String(all.indexOf(item)).padStart(6, "0"));
