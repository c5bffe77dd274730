import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { Dialog } from "./dialog.tsx";
import { access, watchSession } from "./session.ts";
import { SignIn, SignInForm } from "./sign-in.tsx";
import { Loading } from "./states.tsx";

/** Renders its children, and so asks for their data, only once someone has signed in. */
export function SignedIn({ children }: { children: ComponentChildren }) {
  useEffect(watchSession, []);
  const current = access.value;
  if (current.state === "checking") return <Loading />;
  if (current.state === "anonymous") return <SignIn problem={current.problem} />;

  // The page stays beneath the dialog, so that a half-written update outlives its session.
  const giveUp = () => {
    if (access.value.state === "expired") access.value = { state: "anonymous" };
  };
  return (
    <>
      {children}
      {current.state === "expired" && (
        <Dialog title="Your session has ended" onDismiss={giveUp}>
          <SignInForm />
        </Dialog>
      )}
    </>
  );
}

interface HeadingProps {
  title: string;
  /** The page's answer, in words. */
  summary?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function OpsPage({
  title,
  summary,
  actions,
  back,
  children,
}: HeadingProps & { back?: { title: string; href: string } }) {
  useEffect(() => {
    document.title = `${title} · Fleetlamp`;
  }, [title]);
  return (
    <>
      <header class="heading">
        <div>
          {back && (
            <a class="back" href={back.href}>
              {back.title}
            </a>
          )}
          <h1>{title}</h1>
          {!back || summary ? <p>{summary}</p> : null}
        </div>
        {actions && <div class="actions">{actions}</div>}
      </header>
      {children}
    </>
  );
}

export function Section({ title, summary, actions, children }: HeadingProps) {
  return (
    <section class="section">
      <div class="spread">
        <div>
          <h2>{title}</h2>
          {summary && <p class="quiet">{summary}</p>}
        </div>
        {actions && <div class="actions">{actions}</div>}
      </div>
      {children}
    </section>
  );
}
