import { useEffect, useRef, useState } from "preact/hooks";
import { withQuery } from "../kit/request.ts";
import { Callout } from "../kit/states.tsx";

/** Chat tools and browsers cut off addresses that are much longer. */
const LONGEST_LINK = 32_000;

const EDITOR = { class: "code", wrap: "off", spellcheck: false, autocapitalize: "off", required: true } as const;

/** The values of a form's fields, by name. */
type Question = Record<string, string>;

/**
 * Keeps a form's question in the page's address, so that a link asks it again. It goes after the #, which no server or
 * proxy sees. Spread `editorProps` into the form's textarea, and have the form call `submit`.
 */
export function useLinkedQuestion<Answer extends object>() {
  const editor = useRef<HTMLTextAreaElement>(null);
  const [answer, setAnswer] = useState<Answer | "asking">();
  const [isTooLong, setTooLong] = useState(false);

  /** Fills in the form and submits it, so that a refusal shows where it would for a person. */
  function ask(question: Question) {
    const { form, name = "" } = editor.current ?? {};
    if (!form || !question[name]) return;
    for (const field of form.querySelectorAll<HTMLInputElement>("[name]")) {
      if (field.type === "checkbox") field.checked = Boolean(question[field.name]);
      else field.value = question[field.name] ?? "";
    }
    form.requestSubmit();
  }

  function link(question: Question) {
    const fragment = withQuery("", question).replace("?", "#");
    const fits = fragment.length <= LONGEST_LINK;
    setTooLong(!fits);
    history.replaceState(null, "", location.pathname + (fits ? fragment : ""));
  }

  async function submit(question: Question, load: () => Promise<Answer>) {
    link(question);
    setAnswer("asking");
    try {
      setAnswer(await load());
    } catch (error) {
      setAnswer(undefined);
      throw error;
    }
  }

  useEffect(() => {
    const follow = () => ask(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  const linkNote = isTooLong && (
    <Callout tone="info">
      This is too long for a link, so the page's address does not keep it. Share the file instead.
    </Callout>
  );
  return { answer, ask, submit, editorProps: { ...EDITOR, ref: editor }, linkNote };
}
