import { signal } from "@preact/signals";
import type { Principal } from "../../../shared/access/principal.ts";
import type { Scope } from "../../../shared/config/schema.ts";
import { credentials, request, toRequestError } from "./request.ts";

type Access =
  | { state: "checking" }
  | { state: "anonymous"; problem?: string }
  | { state: "signed-in" | "expired"; session: Principal };

export const access = signal<Access>({ state: "checking" });

export async function signIn(token: string) {
  access.value = { state: "signed-in", session: await request("POST", "/api/session", { body: { token } }) };
}

export async function signOut() {
  await request("DELETE", "/api/session");
  access.value = { state: "anonymous" };
}

/** Takes the token of a sign-in link out of the address bar and the history. */
function takeLinkToken(): string | undefined {
  // A plus sign in a token is itself, not a space.
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (token !== null) history.replaceState(null, "", location.pathname + location.search);
  return token || undefined;
}

async function identify(token: string | undefined) {
  try {
    if (token) return await signIn(token);
    const session = await request("GET", "/api/session", { optional: true });
    access.value = session ? { state: "signed-in", session } : { state: "anonymous" };
  } catch (error) {
    const { status, message } = toRequestError(error);
    access.value = { state: "anonymous", problem: token || status !== 401 ? message : undefined };
  }
}

function followSignInLink() {
  const token = takeLinkToken();
  if (token) identify(token);
}

function expire() {
  if (access.value.state === "signed-in") access.value = { ...access.value, state: "expired" };
}

/** Finds out who is signed in, and from then on notices a pasted sign-in link and the end of the session. */
export function watchSession() {
  if (access.value.state === "checking") identify(takeLinkToken());
  addEventListener("hashchange", followSignInLink);
  credentials.addEventListener("refused", expire);
}

export function useScope(scope: Scope): boolean {
  const current = access.value;
  return "session" in current && current.session.scopes.some((held) => held === scope || held === "admin");
}
