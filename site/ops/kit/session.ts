import type { Principal } from "../../../shared/access/principal.ts";
import type { Scope } from "../../../shared/config/schema.ts";
import { credentials, request, send, toRequestError } from "./request.ts";
import { createStore } from "./store.ts";

type Access =
  | { state: "checking" }
  | { state: "anonymous"; problem?: string }
  | { state: "signed-in" | "expired"; session: Principal };

export const access = createStore<Access>({ state: "checking" });

export async function signIn(token: string) {
  access.set({ state: "signed-in", session: await request<Principal>("POST", "/api/session", { token }) });
}

export async function signOut() {
  await send("DELETE", "/api/session");
  access.set({ state: "anonymous" });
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
    const response = await send("GET", "/api/session?optional=true");
    access.set(
      response.status === 204 ? { state: "anonymous" } : { state: "signed-in", session: await response.json() },
    );
  } catch (error) {
    const { status, message } = toRequestError(error);
    access.set({ state: "anonymous", problem: token || status !== 401 ? message : undefined });
  }
}

identify(takeLinkToken());

addEventListener("hashchange", () => {
  const token = takeLinkToken();
  if (token) identify(token);
});

credentials.addEventListener("refused", () => {
  const current = access.get();
  if (current.state === "signed-in") access.set({ ...current, state: "expired" });
});

export function useScope(scope: Scope): boolean {
  const current = access.use();
  return "session" in current && current.session.scopes.some((held) => held === scope || held === "admin");
}
