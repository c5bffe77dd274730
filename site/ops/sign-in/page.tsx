import { useEffect } from "preact/hooks";
import { returnPath } from "../../../shared/access/return-path.ts";
import { access, watchSession } from "../kit/session.ts";
import { SignIn } from "../kit/sign-in.tsx";
import { Loading } from "../kit/states.tsx";

/** Where a members-only page sends a visitor. The Worker also answers a refused single sign-on with it. */
export function SignInPage() {
  useEffect(watchSession, []);
  const { refusal, next: interrupted } = document.documentElement.dataset;
  const next = returnPath(interrupted ?? new URLSearchParams(location.search).get("next"));
  const current = access.value;
  const goOn = () => location.replace(next);
  const isDone = current.state === "signed-in" && !refusal;
  useEffect(() => {
    if (isDone) goOn();
  }, [isDone]);

  if (current.state === "checking" || isDone) return <Loading />;
  return (
    <SignIn problem={refusal ?? current.problem} next={next} onSignedIn={goOn}>
      {current.state === "signed-in" && (
        <p>
          You are still signed in as <b>{current.session.name}</b>. <a href={next}>Continue</a>
        </p>
      )}
    </SignIn>
  );
}
