import { useEffect, useState } from "preact/hooks";
import type { Page } from "../../../shared/lib/paging.ts";
import { type RequestError, request, requestPages, toRequestError } from "./request.ts";
import { access } from "./session.ts";

/** With both `value` and `error`, the value is the last good one and a refresh has failed since. */
export interface Data<T> {
  value?: T;
  error?: RequestError;
  loadedAt?: number;
  reload(): void;
}

const POLL_INTERVAL = 15_000;

/** Loads now, then again every so often while the tab is in view. A new `key` drops the old value, and `depth` keeps it. */
export function usePolling<T>(key: string | undefined, load: (key: string) => Promise<T>, depth = 0): Data<T> {
  const [result, setResult] = useState<Omit<Data<T>, "reload"> & { key?: string }>({});
  const [reloads, setReloads] = useState(0);
  const expired = access.use().state === "expired";

  useEffect(() => {
    if (key === undefined || expired) return;
    let current = true;
    let loading = false;
    const run = async () => {
      if (loading) return;
      loading = true;
      try {
        const value = await load(key);
        if (current) setResult({ key, value, loadedAt: Date.now() });
      } catch (error) {
        if (current) setResult((last) => ({ ...(last.key === key ? last : { key }), error: toRequestError(error) }));
      }
      loading = false;
    };
    const runIfVisible = () => document.hidden || run();
    const timer = setInterval(runIfVisible, POLL_INTERVAL);
    document.addEventListener("visibilitychange", runIfVisible);
    run();
    return () => {
      current = false;
      clearInterval(timer);
      document.removeEventListener("visibilitychange", runIfVisible);
    };
  }, [key, depth, reloads, expired]);

  return { ...(result.key === key ? result : {}), reload: () => setReloads((count) => count + 1) };
}

/** Without a path, nothing is asked for. */
export const useData = <T>(path: string | undefined): Data<T> => usePolling(path, (key) => request<T>("GET", key));

/** Every page of a list, joined. */
export const useList = <List extends Page<unknown>>(path: string | undefined): Data<List> =>
  usePolling(path, (key) => requestPages<List>(key, Number.POSITIVE_INFINITY));

/** The first page of a long list. `more` is set while there is another. */
export function usePagedList<List extends Page<unknown>>(path: string | undefined): Data<List> & { more?: () => void } {
  const [wanted, setWanted] = useState({ path, pages: 1 });
  const pages = wanted.path === path ? wanted.pages : 1;
  const data = usePolling(path, (key) => requestPages<List>(key, pages), pages);
  return { ...data, more: data.value?.page.hasMore ? () => setWanted({ path, pages: pages + 1 }) : undefined };
}
