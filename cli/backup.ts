import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { type IncomingMessage, request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import { PassThrough, Readable, type Writable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { createGzip, gunzipSync, gzipSync } from "node:zlib";
import type * as z from "zod";
import { BackupTrailer, ImportProgress, ImportResult, NEXT_PART_HEADER } from "../shared/lib/backup-format.ts";
import { ErrorBody, messageOf } from "../shared/lib/errors.ts";
import { parseJson } from "../shared/lib/json.ts";
import { SECOND } from "../shared/lib/time.ts";
import { partsOf } from "./backup-parts.ts";
import { EarlyResponseAgent } from "./early-response-agent.ts";
import { codeOf, UserError } from "./errors.ts";
import { type Instance, notAnswering, refusalOf, UnavailableError } from "./instance.ts";
import { FIRST_PART, KeptParts, type PartText } from "./kept-parts.ts";

const GZIP = "application/gzip";

/** In seconds. Together they outlast a restart of the instance. */
const RETRY_AFTER = [1, 2, 4, 8, 15, 30];

interface Transfer {
  show?: (progress: string) => void;
}

interface Download extends Transfer {
  gzip?: boolean;
  kept?: KeptParts;
}

class NotFoundError extends UserError {}

/** Returns the number of rows. Throws if the stream ends without its trailer, because the backup is then cut short. */
export async function download(instance: Instance, output: Writable, options: Download = {}) {
  let lines = 0;
  let tail = "";
  async function* counted() {
    for await (const chunk of exportedText(instance, options.kept)) {
      lines += chunk.split("\n").length - 1;
      tail = (tail + chunk).slice(-200);
      options.show?.(`Exporting: ${lines.toLocaleString("en")} rows`);
      yield chunk;
    }
  }
  await pipeline(counted, options.gzip ? createGzip() : new PassThrough(), output).catch((error) => {
    throw error instanceof UserError ? error : new UserError(`The backup could not be saved: ${messageOf(error)}`);
  });
  const rows = BackupTrailer.safeParse(parseJson(tail.split("\n").at(-2) ?? "")).data?.rows;
  if (rows !== lines - 2) throw new UserError("The backup was cut short. Try again.");
  return rows;
}

async function* exportedText(instance: Instance, kept?: KeptParts): AsyncGenerator<string> {
  const askFor = (name: string) => call(instance, "GET", `/api/export?part=${encodeURIComponent(name)}`);
  async function read(name: string, response: IncomingMessage): Promise<PartText> {
    const { body, text } = await buffer(response)
      .then((body) => ({ body, text: String(gunzipSync(body)) }))
      .catch((error) => {
        throw notAnswering(instance.url, error);
      });
    const next = response.headersDistinct[NEXT_PART_HEADER.toLowerCase()]?.[0];
    await kept?.write(name, body, next);
    return { text, next };
  }
  const laterPart = async (name: string) =>
    (await kept?.read(name)) ?? withRetries(async () => read(name, await askFor(name)));

  let part = await kept?.read(FIRST_PART);
  if (!part) {
    const first = await askFor(FIRST_PART);
    // The first release knows no parts, and sends the whole backup as text.
    if (first.headers["content-type"] !== GZIP) return yield* first.setEncoding("utf8");
    part = await read(FIRST_PART, first);
  }
  yield part.text;
  while (part.next) {
    part = await laterPart(part.next);
    yield part.text;
  }
}

/**
 * An earlier backup at `file` is replaced only once the new one is complete. A name that ends in .gz is gzipped. If the
 * command is killed or the instance stops answering, the parts that have arrived are kept for the next try.
 */
export async function downloadTo(instance: Instance, file: string, { show }: Transfer = {}): Promise<number> {
  const partial = `${file}.partial`;
  const kept = new KeptParts(`${partial}-parts`, instance.url);
  try {
    await kept.removeIfOld(Date.now());
    const output = createWriteStream(partial, { mode: 0o600 });
    await once(output, "open");
    const options = { show, kept, gzip: /\.gz$/i.test(file) };
    const rows = await download(instance, output, options).finally(() => output.destroy());
    await rename(partial, file);
    await kept.remove();
    return rows;
  } catch (error) {
    await rm(partial, { force: true });
    if (!(error instanceof UnavailableError)) await kept.remove();
    throw error instanceof UserError ? error : new UserError(`${file} cannot be written (${codeOf(error)}).`);
  }
}

/** An earlier import with the same `id` is resumed where it stopped, so the id must belong to this one file. */
export async function restore(
  instance: Instance,
  backup: Readable,
  { id = randomUUID(), show }: Transfer & { id?: string } = {},
): Promise<ImportResult> {
  const path = `/api/imports/${id}`;
  const known = await ask(instance, ImportProgress, "GET", path).catch(unlessNotFound);
  const partsThere = known && known.state !== "done" ? known.parts : 0;
  const parts = partsOf(backup);
  let number = 0;
  for await (const part of parts) {
    if (++number <= partsThere) continue;
    const sent = withRetries(() => ask(instance, ImportProgress, "PUT", `${path}/parts/${number}`, gzipSync(part)));
    const progress = await (number === 1 ? sent.catch(unlessNotFound) : sent);
    if (!progress) return restoreWhole(instance, part, parts);
    show?.(`Sending: ${progress.rows.toLocaleString("en")} rows`);
  }
  for (;;) {
    const { state, rows, imported, skipped } = await withRetries(() =>
      ask(instance, ImportProgress, "POST", `${path}/apply`),
    );
    if (state === "done") return { imported, skipped };
    show?.(`Applying: ${Math.floor((100 * (imported + skipped)) / Math.max(1, rows))}%`);
  }
}

/** For the first release, which knows no parts. */
function restoreWhole(instance: Instance, first: Buffer, rest: AsyncIterable<Buffer>): Promise<ImportResult> {
  async function* whole() {
    yield first;
    yield* rest;
  }
  return ask(instance, ImportResult, "POST", "/api/import", Readable.from(whole()));
}

function unlessNotFound(error: unknown): undefined {
  if (!(error instanceof NotFoundError)) throw error;
}

async function withRetries<T>(attempt: () => Promise<T>): Promise<T> {
  for (const seconds of RETRY_AFTER) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof UnavailableError)) throw error;
      await sleep(seconds * SECOND);
    }
  }
  return attempt();
}

async function ask<T>(
  instance: Instance,
  answer: z.ZodType<T>,
  method: string,
  path: string,
  body?: Buffer | Readable,
) {
  const received = await text(await call(instance, method, path, body)).catch((error) => {
    throw notAnswering(instance.url, error);
  });
  const result = answer.safeParse(parseJson(received));
  if (!result.success) throw new UserError(`${instance.url} did not answer as Fleetlamp does. Check --url.`);
  return result.data;
}

/** A `Buffer` is gzipped. Uses `node:http`, because `fetch` gives up after five minutes and holds a stream in memory. */
async function call({ url, token }: Instance, method: string, path: string, body?: Buffer | Readable) {
  const type = body instanceof Readable ? "application/x-ndjson" : GZIP;
  const headers = { Authorization: `Bearer ${token}`, ...(body && { "Content-Type": type }) };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const [send, agent] = /^https:/i.test(url) ? [secureRequest, false] : [plainRequest, new EarlyResponseAgent()];
    const request = send(url + path, { method, headers, agent }, resolve).on("error", reject);
    if (body instanceof Readable) body.on("error", reject).pipe(request);
    else request.end(body);
  }).catch((error) => {
    throw notAnswering(url, error);
  });
  if (response.statusCode === 200) return response;
  const answer = parseJson(await text(response));
  const refusal = refusalOf(url, response.statusCode ?? 0, answer);
  throw ErrorBody.safeParse(answer).data?.error_code === "not_found" ? new NotFoundError(refusal.message) : refusal;
}
