import { useState } from "preact/hooks";
import { Field, Form } from "./form.tsx";
import { toRequestError } from "./request.ts";
import { access, signIn, signOut } from "./session.ts";
import { Callout } from "./states.tsx";

export function SignInForm() {
  return (
    <Form submit="Sign in" onSubmit={(fields) => signIn(fields.text("token"))}>
      <Field label="Token">
        <input name="token" type="password" autocomplete="current-password" required />
      </Field>
    </Form>
  );
}

export function SignIn({ problem }: { problem?: string }) {
  return (
    <div class="card sign-in stack">
      <img src="/favicon.svg" alt="" width="44" height="44" />
      <h1>Sign in to Fleetlamp</h1>
      {problem && <Callout tone="bad">{problem}</Callout>}
      <SignInForm />
      <p class="quiet">
        Use a token from <code>fleetlamp.yaml</code> or <code>FLEETLAMP_ADMIN_TOKEN</code>, or open the link that{" "}
        <code>fleetlamp</code> printed when it started.
      </p>
    </div>
  );
}

export function AccountMenu() {
  const current = access.value;
  const [problem, setProblem] = useState<string>();
  if (!("session" in current)) return null;
  return (
    <div class="account spread">
      <p>
        <b>{current.session.name}</b>
        <small>{current.session.scopes.join(", ")}</small>
      </p>
      <button
        type="button"
        class="button"
        onClick={() => signOut().catch((error) => setProblem(toRequestError(error).message))}
      >
        Sign out
      </button>
      {problem && <Callout tone="bad">{problem}</Callout>}
    </div>
  );
}
