import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { type IncomingMessage, request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import type { Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { BackupTrailer, ImportResult } from "../shared/lib/backup-format.ts";
import { messageOf } from "../shared/lib/errors.ts";
import { parseJson } from "../shared/lib/json.ts";
import { EarlyResponseAgent } from "./early-response-agent.ts";
import { codeOf, UserError } from "./errors.ts";
import { type Instance, notAnswering, refusalOf } from "./instance.ts";

/** Returns the number of rows. Throws if the stream ends without its trailer, because the backup is then cut short. */
export async function download(instance: Instance, output: Writable): Promise<number> {
  const response = await call(instance, "/api/export");
  let lines = 0;
  let tail = "";
  async function* counted() {
    for await (const chunk of response.setEncoding("utf8")) {
      lines += chunk.split("\n").length - 1;
      tail = (tail + chunk).slice(-200);
      yield chunk;
    }
  }
  await pipeline(counted, output).catch((error) => {
    throw new UserError(`The backup could not be saved: ${messageOf(error)}`);
  });
  const rows = BackupTrailer.safeParse(parseJson(tail.split("\n").at(-2) ?? "")).data?.rows;
  if (rows !== lines - 2) throw new UserError("The backup was cut short. Try again.");
  return rows;
}

/** An earlier backup at `file` is replaced only once the new one is complete. */
export async function downloadTo(instance: Instance, file: string): Promise<number> {
  const partial = `${file}.partial`;
  try {
    const output = createWriteStream(partial, { mode: 0o600 });
    await once(output, "open");
    const rows = await download(instance, output).finally(() => output.destroy());
    await rename(partial, file);
    return rows;
  } catch (error) {
    await rm(partial, { force: true });
    throw error instanceof UserError ? error : new UserError(`${file} cannot be written (${codeOf(error)}).`);
  }
}

export async function restore(instance: Instance, backup: Readable): Promise<ImportResult> {
  const result = ImportResult.safeParse(parseJson(await text(await call(instance, "/api/import", backup)))).data;
  if (!result) throw new UserError(`${instance.url} did not answer as Fleetlamp does. Check --url.`);
  return result;
}

/** Uses `node:http`, because `fetch` gives up after five minutes and holds a streamed body in memory. */
async function call({ url, token }: Instance, path: string, body?: Readable): Promise<IncomingMessage> {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/x-ndjson" };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const [send, agent] = /^https:/i.test(url) ? [secureRequest, false] : [plainRequest, new EarlyResponseAgent()];
    const request = send(url + path, { method: body ? "POST" : "GET", headers, agent }, resolve).on("error", reject);
    if (body) body.on("error", reject).pipe(request);
    else request.end();
  }).catch((error) => {
    throw notAnswering(url, error);
  });
  if (response.statusCode === 200) return response;
  throw refusalOf(url, response.statusCode ?? 0, parseJson(await text(response)));
}
