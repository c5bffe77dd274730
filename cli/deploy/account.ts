import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EnvHttpProxyAgent, fetch } from "undici";
import * as z from "zod";
import { messageOf } from "../../shared/lib/errors.ts";
import { parseJson } from "../../shared/lib/json.ts";
import { environment } from "../config-file.ts";
import { codeOf, UserError } from "../errors.ts";
import { ask, canAsk } from "../prompt.ts";
import { runWrangler } from "./wrangler.ts";

const Credentials = z.union([z.object({ key: z.string(), email: z.string() }), z.object({ token: z.string() })]);
type Credentials = z.infer<typeof Credentials>;

const Envelope = z.object({
  success: z.boolean(),
  errors: z.array(z.object({ code: z.number(), message: z.string() })).nullish(),
  result: z.unknown().optional(),
});

const Memberships = z.array(z.object({ account: z.object({ id: z.string(), name: z.string() }) }));

/** A refusal by Cloudflare's API, with its numeric codes. */
export class CloudflareError extends UserError {
  constructor(
    message: string,
    readonly codes: number[],
  ) {
    super(message);
  }
}

export interface Account {
  id: string;
  /** `path` follows `/accounts/ID`. */
  call<T>(method: string, path: string, result: z.ZodType<T>, body?: object): Promise<T>;
}

/** Uses wrangler's credentials, so that a token, an API key and a browser sign-in all work as they do there. */
export async function connectToAccount(): Promise<Account> {
  let credentials = await wranglerCredentials();
  if (!credentials && canAsk() && (await runWrangler(["login"])).ok) credentials = await wranglerCredentials();
  if (!credentials)
    throw new UserError('You are not signed in to Cloudflare. Set CLOUDFLARE_API_TOKEN, or run "npx wrangler login".');

  const call = apiCaller(credentials);
  const id =
    environment("CLOUDFLARE_ACCOUNT_ID") ||
    environment("CF_ACCOUNT_ID") ||
    (await chooseAccount(await call("GET", "/memberships?per_page=50", Memberships)));
  return { id, call: (method, path, ...rest) => call(method, `/accounts/${id}${path}`, ...rest) };
}

async function wranglerCredentials(): Promise<Credentials | undefined> {
  // wrangler copies all that it prints into its log, where the token must not stay.
  const logs = await mkdtemp(join(tmpdir(), "fleetlamp-wrangler-"));
  try {
    const { output } = await runWrangler(["auth", "token", "--json"], {
      capture: true,
      env: { WRANGLER_LOG_PATH: logs },
    });
    // A notice, such as that of a proxy, may come before the JSON.
    return Credentials.safeParse(parseJson(output.slice(output.indexOf("{")))).data;
  } finally {
    await rm(logs, { recursive: true, force: true });
  }
}

function apiCaller(credentials: Credentials): Account["call"] {
  const base = environment("CLOUDFLARE_API_BASE_URL") ?? "https://api.cloudflare.com/client/v4";
  const dispatcher = new EnvHttpProxyAgent();
  const signature: Record<string, string> =
    "key" in credentials
      ? { "X-Auth-Key": credentials.key, "X-Auth-Email": credentials.email }
      : { Authorization: `Bearer ${credentials.token}` };
  const headers = { ...signature, "Content-Type": "application/json" };

  return async (method, path, result, body) => {
    const response = await fetch(base + path, { method, headers, body: JSON.stringify(body), dispatcher }).catch(
      (error) => {
        throw new UserError(`Cloudflare's API did not answer (${codeOf(error) ?? messageOf(error)}).`);
      },
    );
    const answer = Envelope.safeParse(parseJson(await response.text())).data;
    if (answer?.success) return result.parse(answer.result);
    const errors = answer?.errors ?? [];
    const reason =
      errors.map(({ code, message }) => `${message} (code ${code})`).join(" ") || `HTTP ${response.status}`;
    throw new CloudflareError(
      `Cloudflare refused ${method} ${path.split("?")[0]}: ${reason}`,
      errors.map(({ code }) => code),
    );
  };
}

async function chooseAccount(memberships: z.infer<typeof Memberships>): Promise<string> {
  const accounts = memberships.map(({ account }) => account);
  const list = accounts.map(({ id, name }, index) => `\n  ${index + 1}. ${name} (${id})`).join("");
  const choice = accounts.length > 1 && canAsk() ? Number(await ask(`Your accounts:${list}\nWhich one?`)) : undefined;
  const chosen = accounts.length === 1 ? accounts[0] : accounts[(choice ?? 0) - 1];
  if (!chosen) throw new UserError(`Name the account in CLOUDFLARE_ACCOUNT_ID.${list}`);
  return chosen.id;
}
