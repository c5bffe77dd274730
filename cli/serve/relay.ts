import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { finished, pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { createGzip, gzip } from "node:zlib";
import type { CachedAnswer } from "./answer-cache.ts";

export const HOP_BY_HOP = /^(connection|keep-alive|upgrade|expect|proxy-.*|te|trailer)$/;

const TEXT = /^text\/(?!event-stream)|[/+](json|xml)\b/;
/** A body this small fits in one packet as it is. */
const SMALLEST_COMPRESSED = 1024;

export const acceptsGzip = (header = ""): boolean => /(^|,)\s*gzip\s*(,|$|;\s*q=(?!0(\.0*)?\s*(,|$)))/i.test(header);

/** The headers to send for an answer, and whether to compress it. Cloudflare compresses text, and workerd does not. */
function prepare({ headers: own, statusCode }: IncomingMessage, mayCompress: boolean) {
  const passed = Object.entries(own).filter(([name]) => !HOP_BY_HOP.test(name) && name !== "transfer-encoding");
  const headers: IncomingHttpHeaders = Object.fromEntries(passed);
  const isText = TEXT.test(own["content-type"] ?? "") && !own["content-encoding"];
  if (isText) headers.vary = own.vary ? `${own.vary}, Accept-Encoding` : "Accept-Encoding";

  const compress =
    mayCompress && isText && statusCode === 200 && !(Number(own["content-length"]) < SMALLEST_COMPRESSED);
  if (compress) {
    headers["content-encoding"] = "gzip";
    delete headers["content-length"];
  }
  return { headers, compress };
}

export function streamAnswer(answer: IncomingMessage, response: ServerResponse, mayCompress: boolean): Promise<void> {
  const { headers, compress } = prepare(answer, mayCompress);
  response.writeHead(answer.statusCode ?? 502, headers);
  return compress ? pipeline(answer, createGzip(), response) : pipeline(answer, response);
}

export async function readAnswer(answer: IncomingMessage, mayCompress: boolean): Promise<CachedAnswer> {
  const { headers, compress } = prepare(answer, mayCompress);
  const plain = await buffer(answer);
  const body = compress ? await promisify(gzip)(plain) : plain;
  return { headers: { ...headers, "content-length": String(body.length) }, body };
}

/** Answers 304 to a visitor who has this answer already. */
export function sendAnswer({ headers, body }: CachedAnswer, request: IncomingMessage, response: ServerResponse): void {
  const isUnchanged = headers.etag !== undefined && request.headers["if-none-match"]?.includes(headers.etag);
  response.writeHead(isUnchanged ? 304 : 200, headers).end(isUnchanged ? undefined : body);
}

/**
 * Sends a refusal that came before the request's body had arrived, and discards the rest of the body. Closing the
 * connection with bytes unread would reset it, and the caller would never see the refusal.
 */
export function sendEarly(
  status: number,
  { headers, body }: CachedAnswer,
  request: Readable,
  response: ServerResponse,
): void {
  response.writeHead(status, headers).write(body);
  finished(request.unpipe().resume()).then(
    () => response.end(),
    () => response.destroy(),
  );
}
