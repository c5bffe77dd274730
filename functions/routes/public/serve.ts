import type { Context } from "hono";
import { FRESH_UNTIL_HEADER } from "../../../shared/public/freshness.ts";
import type { PublicView } from "../../../shared/public/report.ts";
import { requireMember } from "../../access/members.ts";
import { MODEL_HEADER } from "../../cache/own-writes.ts";
import { currentPublic } from "../../cache/public-view.ts";
import { type AppEnv, raw } from "../router.ts";
import { askedLanguage, viewFor } from "./language.ts";

export interface Rendering {
  body: string;
  /** The Content-Type. */
  type: string;
  status?: number;
  headers?: Record<string, string>;
}

interface Finished {
  bytes: Uint8Array<ArrayBuffer>;
  status: number;
  headers: Record<string, string> & { ETag: string };
}

const MOST_KEPT = 200;

const PUBLIC_HEADERS = {
  "Access-Control-Allow-Origin": "*",
  "Access-Control-Expose-Headers": "ETag",
  // A cache may keep it but must ask first, or it could show green after the data has gone stale.
  "Cache-Control": "public, max-age=0, must-revalidate",
  "X-Content-Type-Options": "nosniff",
};

const finished = new WeakMap<PublicView, Map<string, Finished>>();

/**
 * Answers from the public view, with an ETag and CORS. Each URL is rendered once in each language for as long as the
 * view lasts. Without a language, the answer is in the built-in English, which is what programs expect.
 */
export async function servePublic(
  c: Context<AppEnv>,
  render: (view: PublicView) => Rendering | Promise<Rendering>,
  language = askedLanguage(c),
): Promise<never> {
  requireMember(c);
  const { model, view, until } = await currentPublic(c);
  const kept = finished.get(view) ?? new Map<string, Finished>();
  finished.set(view, kept);
  const key = `${language} ${c.req.url}`;
  const translated = () => (language ? viewFor(c, { model, view }, language) : view);
  const answer = kept.get(key) ?? (await finish(await render(translated()), model.number, until));
  if (kept.size < MOST_KEPT) kept.set(key, answer);

  const { bytes, status, headers } = answer;
  const unchanged = status === 200 && c.req.header("If-None-Match")?.includes(headers.ETag);
  return raw(new Response(unchanged ? null : bytes, { status: unchanged ? 304 : status, headers }));
}

export const asJson = (value: unknown): Rendering => ({ type: "application/json", body: JSON.stringify(value) });

async function finish(
  { body, type, status = 200, headers }: Rendering,
  number: number,
  until: number,
): Promise<Finished> {
  const bytes = new TextEncoder().encode(body);
  const hash = new DataView(await crypto.subtle.digest("SHA-256", bytes)).getBigUint64(0);
  return {
    bytes,
    status,
    headers: {
      ...PUBLIC_HEADERS,
      [MODEL_HEADER]: String(number),
      [FRESH_UNTIL_HEADER]: String(until),
      "Content-Type": type,
      ETag: `"${hash.toString(36)}"`,
      ...headers,
    },
  };
}
