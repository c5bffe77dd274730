import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Field, Form } from "./form.tsx";
import { toRequestError, withQuery } from "./request.ts";
import { access, signIn, signOut } from "./session.ts";
import { Callout } from "./states.tsx";

interface SignInFormProps {
  /** Where single sign-on leads back to. By default, this page. */
  next?: string;
  /** Single sign-on opens in another tab, so that what was typed on this page is not lost. */
  keepPage?: boolean;
  onSignedIn?: () => void;
}

/** The Worker marks the page when the config has `signIn`. */
const hasSingleSignOn = () => "singleSignOn" in document.documentElement.dataset;

export function SignInForm({ next = location.pathname + location.search, keepPage, onSignedIn }: SignInFormProps) {
  return (
    <>
      {hasSingleSignOn() && (
        <div class="single-sign-on stack">
          <a class="button primary" href={withQuery("/auth/login", { next })} target={keepPage ? "_blank" : undefined}>
            Continue with single sign-on
          </a>
          <p class="quiet">{keepPage && "It opens in a new tab, and this one keeps your text. "}Or use a token:</p>
        </div>
      )}
      <Form submit="Sign in" onSubmit={(fields) => signIn(fields.text("token")).then(onSignedIn)}>
        <Field label="Token">
          <input name="token" type="password" autocomplete="current-password" required />
        </Field>
      </Form>
    </>
  );
}

export function SignIn({
  problem,
  children,
  ...form
}: SignInFormProps & { problem?: string; children?: ComponentChildren }) {
  return (
    <div class="card sign-in stack">
      <img src="/favicon.svg" alt="" width="44" height="44" />
      <h1>Sign in to Fleetlamp</h1>
      {problem && <Callout tone="bad">{problem}</Callout>}
      {children}
      <SignInForm {...form} />
      {!hasSingleSignOn() && (
        <p class="quiet">
          Use a token from <code>fleetlamp.yaml</code> or <code>FLEETLAMP_ADMIN_TOKEN</code>, or open the link that{" "}
          <code>fleetlamp</code> printed when it started.
        </p>
      )}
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
