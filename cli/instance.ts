import type * as z from "zod";
import { SecureBaseUrl } from "../shared/config/values.ts";
import { ErrorBody, messageOf } from "../shared/lib/errors.ts";
import { parseJson } from "../shared/lib/json.ts";
import { listOf } from "../shared/lib/paging.ts";
import { SECOND } from "../shared/lib/time.ts";
import { command, FLAGS, originOf, parseFlag } from "./command.ts";
import { environment } from "./config-file.ts";
import { codeOf, UserError } from "./errors.ts";

/** A running Fleetlamp. */
export interface Instance {
  url: string;
  token: string;
}

/** The instance did not answer, or not as itself. That may pass: it may be restarting behind a proxy. */
export class UnavailableError extends UserError {}

const TOKEN_VARIABLES = ["FLEETLAMP_TOKEN", "FLEETLAMP_ADMIN_TOKEN", "FLEETLAMP_READ_TOKEN"];

/** A command that talks to a running instance. Pass its flags to `instanceAt`. */
export const instanceCommand = (name: string, description: string) =>
  command(name, description)
    .option("--url <url>", "Where Fleetlamp is. (default: FLEETLAMP_URL, then this machine at --host and --port)")
    .addOption(FLAGS.host("The address that it listens on."))
    .addOption(FLAGS.port("The port that it listens on."))
    .option("--token <token>", `A token. (default: ${TOKEN_VARIABLES.join(", then ")}, which other users cannot see)`)
    .option("--json", "Print the result as JSON.");

interface InstanceFlags {
  url?: string;
  host: string;
  port: number;
  token?: string;
}

/** `scope` is what the command needs, for the message when there is no token. */
export function instanceAt(flags: InstanceFlags, scope: string): Instance {
  const local = originOf(flags.host, flags.port);
  // An address on the command line wins over one in the environment.
  const isLocal = local !== originOf(FLAGS.host().defaultValue as string, FLAGS.port().defaultValue as number);
  const fromEnvironment = flags.url === undefined && !isLocal ? environment("FLEETLAMP_URL")?.trim() : undefined;
  const url = parseFlag(
    fromEnvironment ? "FLEETLAMP_URL" : "--url",
    SecureBaseUrl,
    flags.url ?? (fromEnvironment || local),
  );

  const token = [flags.token, ...TOKEN_VARIABLES.map(environment)].map((each) => each?.trim()).find(Boolean);
  if (!token)
    throw new UserError(`This needs a token with the ${scope} scope. Set FLEETLAMP_ADMIN_TOKEN or FLEETLAMP_TOKEN.`);
  if (!/^[ -~]+$/.test(token)) throw new UserError("The token must be ASCII text on one line.");
  return { url, token };
}

interface ApiRequest<T> {
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  /** An undefined value is left out. */
  query?: Record<string, string | undefined>;
  /** Bytes are sent as they are, and anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  /** What the answer must be. */
  answer: z.ZodType<T>;
  /** In milliseconds. */
  timeout?: number;
}

/** Throws `UnavailableError` if trying again may help, and otherwise a `UserError` with Fleetlamp's own message. */
export async function callApi<T>({ url, token }: Instance, request: ApiRequest<T>): Promise<T> {
  const { method = "GET", path, query = {}, body, headers, answer, timeout = 60 * SECOND } = request;
  const target = new URL(url + path);
  for (const [name, value] of Object.entries(query)) if (value !== undefined) target.searchParams.set(name, value);
  const { status, value } = await fetch(target, {
    method,
    headers: {
      Authorization: `Bearer ${token}`,
      ...(body !== undefined && { "Content-Type": "application/json" }),
      ...headers,
    },
    body: body instanceof Uint8Array ? new Uint8Array(body) : JSON.stringify(body),
    redirect: "manual",
    signal: AbortSignal.timeout(Math.ceil(timeout)),
  })
    .then(async (response) => ({ status: response.status, value: parseJson(await response.text()) }))
    .catch((error) => {
      throw notAnswering(url, error);
    });

  const result = answer.safeParse(value);
  if (status < 300 && result.success) return result.data;
  throw refusalOf(url, status, value);
}

/** Every page of a list. */
export async function listAll<T>(
  instance: Instance,
  request: Omit<ApiRequest<T>, "answer">,
  item: z.ZodType<T>,
): Promise<T[]> {
  const all: T[] = [];
  let cursor: string | undefined;
  do {
    const query = { ...request.query, limit: "100", cursor };
    const { items, page } = await callApi(instance, { ...request, query, answer: listOf(item) });
    all.push(...items);
    cursor = page.nextCursor;
  } while (cursor);
  return all;
}

export const notAnswering = (url: string, error: unknown) =>
  new UnavailableError(
    `Fleetlamp did not answer at ${url} (${codeOf(error) ?? messageOf(error)}). Start it, or give --url.`,
  );

export function refusalOf(url: string, status: number, body: unknown): UserError {
  const refusal = ErrorBody.safeParse(body).data?.error;
  if (refusal !== undefined)
    return status >= 500 || status === 429 ? new UnavailableError(refusal) : new UserError(refusal);
  return new UnavailableError(`${url} answered with HTTP ${status}, and not as Fleetlamp does. Check --url.`);
}
