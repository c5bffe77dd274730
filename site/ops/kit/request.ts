import { isObject } from "../../../shared/lib/collections.ts";
import type { Page } from "../../../shared/lib/paging.ts";
import type { InputArgument, ListPath, Method, PathFor, RouteOutput } from "./routes.ts";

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
  error instanceof RequestError
    ? error
    : new RequestError(0, "unexpected", error instanceof Error ? error.message : String(error));

/** Fires `refused` on each 401 and `forbidden`, so that the page finds out again who is signed in. */
export const credentials = new EventTarget();

const TIMEOUT = 60_000;
const UNKNOWN_OUTCOME = "It may have received this all the same. Trying again without a change is safe.";

/** A template tag that encodes each value: url`/ops/cluster?name=${name}`. */
export const url = (parts: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** Adds to a path's query, leaving out what is empty. */
export function withQuery(path: string, query: Record<string, string | number | undefined>): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined || value === "" ? [] : [[name, String(value)]],
  );
  return given.length === 0 ? path : `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(given)}`;
}

/** Fills in the parameters that the path names in braces, and puts the others in the query. */
export function addressFor(path: string, parameters: object = {}): string {
  const rest = Object.fromEntries(Object.entries(parameters));
  const filled = path.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = encodeURIComponent(rest[name]);
    delete rest[name];
    return value;
  });
  return withQuery(filled, rest);
}

async function refusal(response: Response): Promise<RequestError> {
  const body: unknown = await response.json().catch(() => undefined);
  return isObject(body) && typeof body.error === "string"
    ? new RequestError(response.status, String(body.error_code), body.error)
    : new RequestError(response.status, "unexpected", `The server answered ${response.status}. Try again.`);
}

/** Sends a string as it is, and any other body as JSON. */
async function send(method: Method, address: string, body?: unknown, headers: Record<string, string> = {}) {
  const noAnswer = (): never => {
    const advice = method === "GET" ? "Check your connection." : UNKNOWN_OUTCOME;
    throw new RequestError(0, "offline", `Fleetlamp did not answer. ${advice}`);
  };
  const isJson = body !== undefined && typeof body !== "string";
  const response = await fetch(address, {
    method,
    headers: isJson ? { ...headers, "Content-Type": "application/json" } : headers,
    body: typeof body === "string" ? body : JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT),
  }).catch(noAnswer);
  // The API's own message tells a program which header to send, which is no help to a person.
  if (response.status === 401 && address !== "/api/session") {
    credentials.dispatchEvent(new Event("refused"));
    throw new RequestError(401, "unauthorized", "Your session had ended. Once you have signed in, try again.");
  }
  if (!response.ok) {
    const error = await refusal(response);
    if (error.code === "forbidden") credentials.dispatchEvent(new Event("refused"));
    throw error;
  }
  const text = await response.text().catch(noAnswer);
  if (response.status === 204) return undefined;
  return response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : text;
}

/** The POSTs that may have been stored although no answer said so, by their content. */
const unconfirmed = new Map<string, { key: string; body: unknown }>();

/** A second try of the same content repeats the first, with its `Idempotency-Key`, so that it is stored only once. */
async function post(address: string, body: unknown) {
  // If the first try was stored, it raised the version that the page has since loaded. That is no new content.
  const content = JSON.stringify([address, isObject(body) ? { ...body, version: undefined } : body]);
  // `crypto.randomUUID` is missing from pages that are served over plain HTTP.
  const attempt = unconfirmed.get(content) ?? { key: crypto.getRandomValues(new Uint32Array(4)).join("-"), body };
  unconfirmed.set(content, attempt);
  try {
    const answer = await send("POST", address, attempt.body, { "Idempotency-Key": attempt.key });
    unconfirmed.delete(content);
    return answer;
  } catch (error) {
    // These come only after the server has looked the key up, so they prove that no earlier try was stored.
    if ([400, 404, 409].includes(toRequestError(error).status)) unconfirmed.delete(content);
    throw error;
  }
}

/**
 * Calls a route, as in `request("POST", "/api/incidents/{id}/updates", { id, body })`. The path, the input and the
 * answer are typed from the OpenAPI document. Throws a `RequestError` unless the answer is a 2xx.
 */
export function request<M extends Method, P extends PathFor<M>>(
  method: M,
  path: P,
  ...[input]: InputArgument<M, P>
): Promise<RouteOutput<M, P>> {
  const { body, ...parameters }: { body?: unknown } = input ?? {};
  const address = addressFor(path, parameters);
  return method === "POST" ? post(address, body) : send(method, address, body);
}

/** Follows a list's cursor for up to `pages` pages, and joins their items under the last page's other fields. */
export async function requestPages<P extends ListPath>(
  pages: number,
  path: P,
  ...[input]: InputArgument<"GET", P>
): Promise<RouteOutput<"GET", P>> {
  const items: unknown[] = [];
  let cursor: string | undefined;
  for (let count = 1; ; count++) {
    const list: Page<unknown> = await send("GET", addressFor(path, { limit: 100, ...input, cursor }));
    items.push(...list.items);
    cursor = list.page.nextCursor;
    if (!cursor || count >= pages) return { ...list, items } as RouteOutput<"GET", P>;
  }
}
