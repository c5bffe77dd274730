import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { Principal } from "../../../shared/access/principal.ts";
import { isHere, mayOpen, NAVIGATION } from "../../navigation.ts";
import { Dialog } from "./dialog.tsx";
import { access, watchSession } from "./session.ts";
import { SignIn, SignInForm } from "./sign-in.tsx";
import { Callout, Empty, Loading } from "./states.tsx";

const PAGES = NAVIGATION.flatMap(({ links }) => links);

/** In place of a page that the caller may not open. `/ops/` is where a sign-in leads, so it moves on to one they may. */
function Denied({ caller, scopes = ["read"] }: { caller: Principal; scopes?: string[] }) {
  const allowed = PAGES.filter((page) => page.scopes?.length && mayOpen(page, caller));
  const home = (allowed.find(({ href }) => href === "/ops/incidents") ?? allowed[0])?.href ?? "/";
  // Someone with no operator page stays, because only here can they sign out.
  const movesOn = /^\/ops\/?$/.test(location.pathname) && allowed.length > 0;
  useEffect(() => {
    if (movesOn) location.replace(home);
  }, [home]);
  if (movesOn) return <Loading />;
  return (
    <OpsPage title="Access denied" summary={`This page needs the scope ${scopes.join(" or ")}.`}>
      <Empty title={`${caller.name} has ${caller.scopes.join(", ")}`}>
        Ask an administrator for more, or go to <a href={home}>a page that you can open</a>.
      </Empty>
    </OpsPage>
  );
}

/** Renders its children, and so asks for their data, only for someone who has a scope that the menu names for the page. */
export function SignedIn({ children }: { children: ComponentChildren }) {
  useEffect(watchSession, []);
  const current = access.value;
  if (current.state === "checking") return <Loading />;
  if (current.state === "anonymous") return <SignIn problem={current.problem} />;

  // The page stays beneath the dialog, so that a half-written update outlives its session.
  const giveUp = () => {
    if (access.value.state === "expired") access.value = { state: "anonymous" };
  };
  const page = PAGES.find((each) => isHere(each, location.pathname));
  const isAllowed = !page || mayOpen(page, current.session);
  return (
    <>
      {current.problem && (
        <Callout tone="warn">
          {current.problem} You are still signed in as {current.session.name}.
        </Callout>
      )}
      {isAllowed ? children : <Denied caller={current.session} scopes={page.scopes} />}
      {current.state === "expired" && (
        <Dialog title="Your session has ended" onDismiss={giveUp}>
          <SignInForm keepPage />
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
