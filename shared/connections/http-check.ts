import type { HttpCheck } from "../config/schema.ts";
import { isObject } from "../lib/collections.ts";
import { parseJson } from "../lib/json.ts";
import { isBotChallenge } from "./cloudflare.ts";
import type { Send } from "./source.ts";

const MOST_REDIRECTS = 5;
const LARGEST_BODY = 1024 * 1024;

/** What an answer says about a service. `reason` quotes neither the answer nor the config, which may hold secrets. */
export interface CheckOutcome {
  /** Absent when the check could not tell. */
  up?: boolean;
  reason: string;
}

/** Sends a check's request and judges the answer. Throws if there is none. The caller sets the time limit. */
export async function requestCheck(
  check: HttpCheck,
  send: Send,
  signal: AbortSignal,
): Promise<CheckOutcome & { status: number }> {
  const response = await finalResponse(check, send, signal);
  const reader = response.body?.getReader();
  const { status } = response;
  const answered = `Answered ${status}`;
  try {
    if (isBotChallenge(response.headers))
      return { status, reason: "A bot challenge answered in its place. Let the check skip the challenge" };
    if (!isExpected(status, check)) return { status, up: false, reason: answered };
    if (check.contains === undefined && check.json === undefined) return { status, up: true, reason: answered };

    const body = await readBody(reader, check);
    if (body === undefined) return { status, reason: `${answered}, with more than the 1 MiB that a check reads` };
    const mismatch = mismatchIn(body, check);
    return { status, up: !mismatch, reason: mismatch ? `${answered}, but ${mismatch}` : answered };
  } finally {
    await reader?.cancel().catch(() => undefined);
  }
}

export const isExpected = (status: number, { expect }: HttpCheck): boolean =>
  expect ? expect.includes(status) : status >= 200 && status < 300;

async function finalResponse(check: HttpCheck, send: Send, signal: AbortSignal): Promise<Response> {
  let url = new URL(check.http);
  let { method = "GET", body } = check;
  for (let redirects = 0; ; redirects++) {
    const response = await send(url.href, { method, body, headers: headersFor(check, body), signal });
    const { status } = response;
    const isRedirect = status >= 300 && status < 400 && !isExpected(status, check);
    const location = isRedirect && response.headers.get("Location");
    const next = location && URL.canParse(location, url.href) ? new URL(location, url) : undefined;
    if (!next || !isSameService(url, next) || redirects === MOST_REDIRECTS) return response;
    await response.body?.cancel();

    // A move to https is the same request at a safer address. Other redirects change the method as a browser would.
    const movesToHttps = next.protocol !== url.protocol && next.pathname === url.pathname;
    const becomesGet = status === 303 || (status < 303 && method === "POST" && !movesToHttps);
    if (becomesGet && method !== "HEAD") [method, body] = ["GET", undefined];
    url = next;
  }
}

/** A login page on another host says nothing about this service, and must not receive the check's headers. */
const isSameService = (from: URL, to: URL) =>
  to.origin === from.origin || (from.protocol === "http:" && to.protocol === "https:" && to.hostname === from.hostname);

function headersFor(check: HttpCheck, body: string | undefined): Headers {
  const headers = new Headers({ "User-Agent": "fleetlamp" });
  if (body !== undefined)
    headers.set("Content-Type", parseJson(body) === undefined ? "text/plain; charset=utf-8" : "application/json");
  for (const [name, value] of Object.entries(check.headers)) headers.set(name, value);
  return headers;
}

/** As much of a body as the assertions need, or undefined if that is too much. */
async function readBody(reader: ReadableStreamDefaultReader<Uint8Array> | undefined, { contains, json }: HttpCheck) {
  const decoder = new TextDecoder();
  let text = "";
  let tail = "";
  for (let size = 0; size <= LARGEST_BODY; ) {
    const piece = (await reader?.read())?.value;
    if (!piece) return text + decoder.decode();
    size += piece.byteLength;
    const added = decoder.decode(piece, { stream: true });
    text += added;
    if (contains === undefined || json) continue;
    // The text may be split between two pieces.
    tail = tail.slice(-contains.length) + added;
    if (tail.includes(contains)) return text;
  }
  return undefined;
}

function mismatchIn(body: string, { contains, json }: HttpCheck): string | undefined {
  if (contains !== undefined && !body.includes(contains)) return "the body lacks the expected text";
  if (!json) return undefined;
  const document = parseJson(body);
  if (document === undefined) return "the body is not JSON";
  for (const [path, expected] of Object.entries(json)) {
    const actual = valueAt(document, path);
    if (actual === undefined) return `the body has no ${path}`;
    if (!isEqual(actual, expected)) return `${path} does not have the expected value`;
  }
  return undefined;
}

/** Follows a path such as `items.0.name`. A key may hold dots itself, so each way to split the path is tried. */
function valueAt(value: unknown, path: string): unknown {
  if (!isObject(value) && !Array.isArray(value)) return undefined;
  for (const [key, child] of Object.entries(value)) {
    const found =
      path === key ? child : path.startsWith(`${key}.`) ? valueAt(child, path.slice(key.length + 1)) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}

/** The config's values are text, because a placeholder can give nothing else. */
function isEqual(actual: unknown, expected: string): boolean {
  if (typeof actual === "number") return parseJson(expected) === actual;
  return (actual === null || typeof actual !== "object") && String(actual) === expected;
}
