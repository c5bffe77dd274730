import { isObject } from "../../../shared/lib/collections.ts";
import type { Page } from "../../../shared/lib/paging.ts";

/** A refusal in the API's own words. `status` is 0 when no answer came. */
export class RequestError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const toRequestError = (error: unknown): RequestError =>
  error instanceof RequestError ? error : new RequestError(0, "unexpected", String(error));

/** Fires `refused` on each 401, so that the page can ask for a token again. */
export const credentials = new EventTarget();

const TIMEOUT = 60_000;

async function refusal(response: Response): Promise<RequestError> {
  const body: unknown = await response.json().catch(() => undefined);
  return isObject(body) && typeof body.error === "string"
    ? new RequestError(response.status, String(body.error_code), body.error)
    : new RequestError(response.status, "unexpected", `The server answered ${response.status}. Try again.`);
}

/** Sends a string as it is, and any other body as JSON. Throws a `RequestError` unless the answer is a 2xx. */
export async function send(method: string, path: string, body?: unknown): Promise<Response> {
  const isJson = body !== undefined && typeof body !== "string";
  const response = await fetch(path, {
    method,
    headers: isJson ? { "Content-Type": "application/json" } : {},
    body: typeof body === "string" ? body : JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT),
  }).catch(() => {
    throw new RequestError(0, "offline", "Fleetlamp did not answer. Check your connection.");
  });
  if (response.status === 401) credentials.dispatchEvent(new Event("refused"));
  if (!response.ok) throw await refusal(response);
  return response;
}

export const request = async <T>(method: string, path: string, body?: unknown): Promise<T> =>
  (await send(method, path, body)).json();

/** A template tag that encodes each value: url`/api/clusters/${name}`. */
export const url = (parts: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** Adds to a path's query, leaving out what is empty. */
export function withQuery(path: string, query: Record<string, string | number | undefined>): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined || value === "" ? [] : [[name, String(value)]],
  );
  return given.length === 0 ? path : `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(given)}`;
}

/** Follows a list's cursor for up to `pages` pages, and joins their items under the last page's other fields. */
export async function requestPages<List extends Page<unknown>>(path: string, pages: number): Promise<List> {
  const limit = /[?&]limit=/.test(path) ? undefined : 100;
  const items: unknown[] = [];
  let cursor: string | undefined;
  for (let count = 1; ; count++) {
    const list = await request<List>("GET", withQuery(path, { limit, cursor }));
    items.push(...list.items);
    cursor = list.page.nextCursor;
    if (!cursor || count >= pages) return { ...list, items };
  }
}
