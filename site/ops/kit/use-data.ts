import { notifyManager, QueryClient, useQuery } from "@tanstack/preact-query";
import { useMemo } from "preact/hooks";
import type { Page } from "../../../shared/lib/paging.ts";
import { addressFor, type RequestError, request, requestPages, toRequestError } from "./request.ts";
import type { InputArgument, ListPath, PathFor } from "./routes.ts";
import { access, useScope } from "./session.ts";

/** With both `value` and `error`, the value is the last good one and a refresh has failed since. */
export interface Data<T> {
  value?: T;
  error?: RequestError;
  loadedAt?: number;
  reload(): void;
}

const cache = new QueryClient({
  // A failure is shown at once, also while the browser is offline, and the next poll is its retry. Nothing is kept
  // once no component shows it, so that an old answer is never taken for a current one.
  defaultOptions: { queries: { refetchInterval: 15_000, retry: false, networkMode: "always", gcTime: 0 } },
});
cache.mount();
// By default the page is redrawn on a timer, so a key press could still see the old data after a reload had ended.
notifyManager.setScheduler(queueMicrotask);

/** Loads everything on the page again, as after a write. */
export const reloadAll = (): Promise<void> => cache.invalidateQueries();

/** Loads now, then again every so often while the tab is in view. Components that use the same `key` share one request. */
export function usePolling<T>(key: string, load: () => Promise<T>, isPublic = false): Data<T> {
  // Only `read` changes what an answer holds. After a sign-in without it, the fuller answer must not stay on show.
  const queryKey = [key, useScope("read")];
  const { data, error, dataUpdatedAt, refetch } = useQuery(
    { queryKey, queryFn: load, enabled: isPublic || access.value.state === "signed-in" },
    cache,
  );
  return { value: data, error: error ? toRequestError(error) : undefined, loadedAt: dataUpdatedAt, reload: refetch };
}

/** Polls a route, as in `useData("/api/clusters/{cluster}/capacity/history", { cluster, days })`. */
export const useData = <P extends PathFor<"GET">>(path: P, ...input: InputArgument<"GET", P>) =>
  usePolling(addressFor(path, input[0]), () => request("GET", path, ...input));

/** Every page of a list, joined. */
export const useList = <P extends ListPath>(path: P, ...input: InputArgument<"GET", P>) =>
  usePolling(`all of ${addressFor(path, input[0])}`, () => requestPages(Number.POSITIVE_INFINITY, path, ...input));

/** The first page of a long list. `more` is set while there is another. */
export function usePagedList<P extends ListPath>(path: P, ...input: InputArgument<"GET", P>) {
  const address = addressFor(path, input[0]);
  const wanted = useMemo(() => ({ pages: 1 }), [address]);
  const data = usePolling(`some of ${address}`, () => requestPages(wanted.pages, path, ...input));
  const more = () => {
    wanted.pages++;
    data.reload();
  };
  return { ...data, more: (data.value as Page<unknown> | undefined)?.page.hasMore ? more : undefined };
}
