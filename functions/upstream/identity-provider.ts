import * as oidc from "openid-client";
import * as z from "zod";
import { type Person, personFrom } from "../../shared/access/people.ts";
import type { SignInConfig } from "../../shared/config/sections/access.ts";
import { isLoopback } from "../../shared/config/values.ts";
import { DomainError, messageOf } from "../../shared/lib/errors.ts";
import { logError } from "../log.ts";
import { textWithin } from "./body.ts";

const TIMEOUT_SECONDS = 10;
const LARGEST_ANSWER = 512 * 1024;

/** The random values that tie the provider's answer to the browser that asked for it. */
export interface Challenge {
  state: string;
  nonce: string;
  verifier: string;
}

export const newChallenge = (): Challenge => ({
  state: oidc.randomState(),
  nonce: oidc.randomNonce(),
  verifier: oidc.randomPKCECodeVerifier(),
});

/** The provider's sign-in page, for the authorization code flow with PKCE. */
export const authorizationUrl = (settings: SignInConfig, callback: URL, { state, nonce, verifier }: Challenge) =>
  withProvider(settings, async (provider) =>
    oidc.buildAuthorizationUrl(provider, {
      redirect_uri: callback.href,
      scope: ["openid", ...(settings.requestScopes ?? usualScopes(provider, settings))].join(" "),
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      state,
      nonce,
    }),
  );

/** Okta and Dex send groups only when asked for them. Google and Entra refuse a scope that they do not offer. */
function usualScopes(provider: oidc.Configuration, { groupsClaim }: SignInConfig): string[] {
  const offered = provider.serverMetadata().scopes_supported ?? ["profile"];
  return ["email", ...offered.filter((scope) => ["profile", "groups", groupsClaim].includes(scope))];
}

/** Redeems the code in `answer`, the URL that the provider sent the browser back to. */
export const redeemCode = (settings: SignInConfig, answer: URL, challenge: Challenge): Promise<Person> =>
  withProvider(settings, async (provider) => {
    const tokens = await oidc.authorizationCodeGrant(provider, answer, {
      expectedState: challenge.state,
      expectedNonce: challenge.nonce,
      pkceCodeVerifier: challenge.verifier,
    });
    const idToken = z.looseObject({ sub: z.string() }).parse(tokens.claims());
    // Some providers put the address and the groups only here.
    const userInfo = provider.serverMetadata().userinfo_endpoint
      ? await oidc.fetchUserInfo(provider, tokens.access_token, idToken.sub)
      : {};
    return personFrom(idToken, userInfo, settings.groupsClaim);
  });

/** Discovery is repeated for each step of a sign-in. Sign-ins are rare, and a changed key then needs no handling. */
async function withProvider<T>(settings: SignInConfig, run: (provider: oidc.Configuration) => Promise<T>): Promise<T> {
  const { issuer, clientId, clientSecret } = settings;
  try {
    const provider = await oidc.discovery(new URL(issuer), clientId, undefined, clientAuthentication(clientSecret), {
      timeout: TIMEOUT_SECONDS,
      [oidc.customFetch]: send,
      // The first checks the ID token's signature. `send` narrows the second to loopback.
      execute: [oidc.enableNonRepudiationChecks, oidc.allowInsecureRequests],
    });
    return await run(provider);
  } catch (error) {
    if (error instanceof DomainError) throw error;
    const refusal = explain(error);
    logError("sign_in_failed", refusal);
    throw refusal;
  }
}

/** The body is preferred, because providers disagree on how the Basic header is encoded. */
const clientAuthentication =
  (secret: string | undefined): oidc.ClientAuth =>
  (server, ...rest) => {
    const inBody = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
    const method = secret === undefined ? oidc.None : inBody ? oidc.ClientSecretPost : oidc.ClientSecretBasic;
    return method(secret)(server, ...rest);
  };

const providerFault = (cause: string) =>
  new DomainError("upstream_error", `The identity provider ${cause}. Signing in with a token still works.`);

const send: oidc.CustomFetch = async (url, { body, ...options }) => {
  const { protocol, hostname } = new URL(url);
  if (protocol !== "https:" && !isLoopback(hostname)) throw providerFault("names an endpoint that is not https");
  const response = await fetch(url, { ...options, body: body?.toString() }).catch(() => {
    throw providerFault("could not be reached");
  });
  const text = await textWithin(response, LARGEST_ANSWER);
  if (text === undefined) throw providerFault("sent an answer of more than 512 kB");
  if (response.status >= 500) throw providerFault(`failed with HTTP ${response.status}`);
  return new Response(text || null, response);
};

const CLAIM_FAULTS: Record<string, string> = {
  aud: "The ID token is for another audience than this Fleetlamp. An administrator should check signIn.clientId.",
  azp: "The ID token was issued to another client. An administrator should check signIn.clientId.",
  iss: "The ID token is from another issuer. An administrator should check signIn.issuer.",
  exp: "The ID token has expired. Sign in again. If this repeats, the provider's clock or Fleetlamp's is wrong.",
  nbf: "The ID token is not valid yet. The provider's clock or Fleetlamp's is wrong.",
  nonce: "The ID token belongs to another sign-in: its nonce differs. Sign in again.",
};

/** Where openid-client says which check failed. */
const FailedClaim = z.object({ cause: z.object({ cause: z.object({ claim: z.string() }) }) });
const WrongIssuer = z.object({ cause: z.object({ attribute: z.literal("issuer") }) });

const refused = (message: string) => new DomainError("unauthorized", message);

function explain(error: unknown): DomainError {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  if (cause instanceof DomainError) return cause;
  if (error instanceof oidc.AuthorizationResponseError)
    return refused(`The identity provider refused: ${said(error)}.`);
  if (error instanceof oidc.ResponseBodyError && error.error === "invalid_grant")
    return refused("The sign-in code was already used, or has expired. Sign in again.");
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.WWWAuthenticateChallengeError) {
    const reason = error instanceof oidc.ResponseBodyError ? said(error) : `HTTP ${error.status}`;
    return providerFault(`refused Fleetlamp (${reason}). Check signIn.clientId and signIn.clientSecret`);
  }
  if (WrongIssuer.safeParse(error).success)
    return providerFault("gives another issuer than signIn.issuer. They must match, also in a final slash");
  if (error instanceof oidc.ClientError && /NOT_CONFORM|NOT_JSON|TIMEOUT/.test(error.code ?? ""))
    return providerFault(`did not answer as OpenID Connect requires (${error.message}). Check signIn.issuer`);
  const claim = FailedClaim.safeParse(error).data?.cause.cause.claim ?? "";
  return refused(CLAIM_FAULTS[claim] ?? `The identity provider's answer is not valid: ${messageOf(cause)}.`);
}

const said = ({ error, error_description }: { error: string; error_description?: string }) =>
  [error, error_description].filter(Boolean).join(", ").slice(0, 300);
