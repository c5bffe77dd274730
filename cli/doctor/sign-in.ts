import * as z from "zod";
import type { SignInConfig } from "../../shared/config/sections/access.ts";
import { SecureUrl } from "../../shared/config/values.ts";
import { type Diagnosis, fault, note, ok } from "./diagnosis.ts";
import { intercepted, type Reply, replyOf, unanswered } from "./reply.ts";
import { TRUST_IT } from "./targets.ts";
import { sendFromNode } from "./transport.ts";

const ENDPOINTS = ["authorization_endpoint", "token_endpoint", "jwks_uri"];

const DiscoveryDocument = z.looseObject({ issuer: z.string() });

/** Reads the provider's discovery document, which is the first step of every sign-in. */
export async function checkSignIn(settings: SignInConfig, timeout: number): Promise<Diagnosis[]> {
  const url = `${settings.issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
  const request = { headers: new Headers({ Accept: "application/json" }), signal: AbortSignal.timeout(timeout) };
  let reply: Reply;
  try {
    reply = await replyOf(await sendFromNode(url, request));
  } catch (error) {
    return [unanswered(error, url, TRUST_IT)];
  }

  const document = reply.status === 200 ? DiscoveryDocument.safeParse(reply.body).data : undefined;
  if (!document) return [intercepted(reply, "an OpenID Connect provider")];
  if (!(await isAccepted(document, settings))) {
    const remedy = "signIn.issuer must match that, also in a final slash.";
    return [fault("Issuer", `The provider calls itself ${document.issuer.slice(0, 300)}. ${remedy}`)];
  }
  const unusable = ENDPOINTS.filter((name) => !SecureUrl.safeParse(document[name]).success);
  if (unusable.length > 0)
    return [fault("Provider", `Its discovery document has no https address for ${unusable.join(", ")}.`)];
  return [
    ok("Provider", `${new URL(url).host} answers with its discovery document.`),
    note("Client", "Nobody was signed in. Sign in yourself to see that the provider accepts clientId and its secret."),
  ];
}

/** The Worker's own library compares the issuers, because it makes exceptions for Microsoft's. It sends nothing here. */
async function isAccepted(document: object, { issuer, clientId }: SignInConfig): Promise<boolean> {
  const oidc = await import("openid-client");
  const options = { [oidc.customFetch]: async () => Response.json(document), execute: [oidc.allowInsecureRequests] };
  return oidc.discovery(new URL(issuer), clientId, undefined, undefined, options).then(
    () => true,
    () => false,
  );
}
