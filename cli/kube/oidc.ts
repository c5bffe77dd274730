import { text } from "node:stream/consumers";
import * as z from "zod";
import { parseJson } from "../../shared/lib/json.ts";
import { MINUTE, SECOND } from "../../shared/lib/time.ts";
import { readPem, systemCas } from "./pem.ts";
import { agentFor } from "./proxy.ts";
import { sendRequest } from "./request.ts";

type Settings = Record<string, string | undefined>;

const Claims = z.object({ exp: z.number() });
const Discovery = z.object({ token_endpoint: z.url() });
const Tokens = z.object({ id_token: z.string().optional(), refresh_token: z.string().optional() });
type Tokens = z.infer<typeof Tokens>;

/** By the refresh token in the kubeconfig. An issuer may accept it only once, so contexts and reloads share the result. */
const newest = new Map<string, Promise<Tokens>>();

/** The ID token of kubectl's `oidc` auth-provider, renewed when it has expired. Nothing is written to the kubeconfig. */
export async function oidcToken(settings: Settings): Promise<string> {
  const { "id-token": id_token, "refresh-token": refresh_token } = settings;
  if (id_token && isCurrent(id_token)) return id_token;
  if (!refresh_token) throw new Error("The oidc auth-provider's id-token has expired, and it has no refresh-token.");

  const before = newest.get(refresh_token) ?? Promise.resolve<Tokens>({ refresh_token });
  const after = before.then((tokens) => (isCurrent(tokens.id_token) ? tokens : renew(settings, tokens)));
  newest.set(
    refresh_token,
    after.catch(() => before),
  );
  const renewed = (await after).id_token;
  if (!renewed) throw new Error("The oidc auth-provider's issuer renewed the session, but gave no id_token.");
  return renewed;
}

function isCurrent(token = ""): boolean {
  const claims = Claims.safeParse(parseJson(Buffer.from(token.split(".")[1] ?? "", "base64url").toString())).data;
  return (claims?.exp ?? 0) * SECOND > Date.now() + 10 * SECOND;
}

async function renew(settings: Settings, { refresh_token = "" }: Tokens): Promise<Tokens> {
  const { "idp-issuer-url": issuer = "", "client-id": client_id = "", "client-secret": secret } = settings;
  if (!URL.canParse(issuer)) throw new Error("The oidc auth-provider has no valid idp-issuer-url.");
  const ca = (await readPem(settings, "idp-certificate-authority")) ?? systemCas();

  async function ask<T>(address: string, schema: z.ZodType<T>, form?: Record<string, string>): Promise<T> {
    const url = new URL(address);
    const post = form && {
      method: "POST",
      headers: { "content-type": "application/x-www-form-urlencoded" },
      auth: secret && `${encodeURIComponent(client_id)}:${encodeURIComponent(secret)}`,
    };
    const options = { ...post, agent: agentFor(url, { ca }), signal: AbortSignal.timeout(MINUTE) };
    const response = await sendRequest(url, options, form && String(new URLSearchParams(form)));
    const answer = schema.safeParse(parseJson(await text(response))).data;
    if (answer && response.statusCode === 200) return answer;
    throw new Error(
      `The oidc auth-provider's issuer did not renew its token (HTTP ${response.statusCode}). Sign in again.`,
    );
  }

  const { token_endpoint } = await ask(`${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`, Discovery);
  const form = { grant_type: "refresh_token", refresh_token, ...(!secret && { client_id }) };
  return { refresh_token, ...(await ask(token_endpoint, Tokens, form)) };
}
