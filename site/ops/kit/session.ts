import { signal } from "@preact/signals";
import { hasScope, type Principal } from "../../../shared/access/principal.ts";
import type { Scope } from "../../../shared/config/schema.ts";
import { credentials, request, toRequestError } from "./request.ts";

type Access =
  | { state: "checking" }
  | { state: "anonymous"; problem?: string }
  | { state: "signed-in" | "expired"; session: Principal; problem?: string };

export const access = signal<Access>({ state: "checking" });

/** Every tab shares the cookie, so each tells the others when it finds out who that belongs to. */
let tabs: BroadcastChannel | undefined;

/** Counts changes, so that an answer which was overtaken by a sign-in or a sign-out is dropped. */
let changes = 0;

function settle(next: Access) {
  changes++;
  access.value = next;
  tabs?.postMessage(null);
}

export async function signIn(token: string) {
  settle({ state: "signed-in", session: await request("POST", "/api/session", { body: { token } }) });
}

export async function signOut() {
  await request("DELETE", "/api/session");
  settle({ state: "anonymous" });
}

/** Takes the token of a sign-in link out of the address bar and the history. */
function takeLinkToken(): string | undefined {
  // A plus sign in a token is itself, not a space.
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (token !== null) history.replaceState(null, "", location.pathname + location.search);
  return token || undefined;
}

const currentSession = () => request("GET", "/api/session", { optional: true });

/** A link whose token has been changed signs nobody in, and nobody out. */
async function identify(token: string | undefined) {
  let problem: string | undefined;
  try {
    if (token) return await signIn(token);
  } catch (error) {
    problem = `The sign-in link did not work. ${toRequestError(error).message}`;
  }
  try {
    const session = await currentSession();
    settle(session ? { state: "signed-in", session, problem } : { state: "anonymous", problem });
  } catch (error) {
    if (access.value.state === "checking")
      access.value = { state: "anonymous", problem: toRequestError(error).message };
  }
}

/** Catches up with another tab's sign-in or sign-out, a changed role, or a session that an admin has ended. */
async function recheck() {
  const asked = ++changes;
  const answer = await currentSession().then(
    (session) => ({ session }),
    () => undefined,
  );
  const current = access.value;
  if (!answer || asked !== changes || current.state === "checking") return;
  const { session } = answer;
  if (!session) {
    if (current.state === "signed-in") access.value = { state: "expired", session: current.session };
  } else if (current.state !== "signed-in" || JSON.stringify(session) !== JSON.stringify(current.session)) {
    access.value = { state: "signed-in", session };
  }
}

function followSignInLink() {
  const token = takeLinkToken();
  if (token) identify(token);
}

/** Finds out who is signed in, and from then on notices when that changes. */
export function watchSession() {
  if (tabs) return;
  tabs = new BroadcastChannel("session");
  identify(takeLinkToken());
  tabs.addEventListener("message", recheck);
  addEventListener("hashchange", followSignInLink);
  credentials.addEventListener("refused", recheck);
  document.addEventListener("visibilitychange", () => document.hidden || recheck());
}

export function useScope(scope: Scope): boolean {
  const current = access.value;
  return "session" in current && hasScope(current.session, scope);
}
