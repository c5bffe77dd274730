import { useEffect, useRef, useState } from "preact/hooks";
import { plural } from "../../../shared/lib/text.ts";
import { useData } from "../kit/use-data.ts";

interface Props {
  kind?: "maintenance";
  /** What is being updated. Without it, the form's own choice of components counts. */
  subject?: { id: string; components: string[] };
  /** Set when the post cannot be mailed whatever the form says, as for an update to a draft. */
  isSilent?: boolean;
}

function choicesIn(form: HTMLFormElement) {
  const fields = new FormData(form);
  const isUnticked = form.elements.namedItem("notify") !== null && !fields.has("notify");
  return {
    chosen: fields.getAll("components").map(String),
    isOff: isUnticked || fields.has("draft") || fields.has("internal"),
  };
}

/** Says how many people the form around it will mail, and follows that form's fields. It is empty if email is off. */
export function Recipients({ kind, subject, isSilent }: Props) {
  const element = useRef<HTMLParagraphElement>(null);
  const [{ chosen, isOff }, setChoices] = useState<ReturnType<typeof choicesIn>>({ chosen: [], isOff: false });
  useEffect(() => {
    const form = element.current?.closest("form");
    if (!form) return;
    const read = () => setChoices(choicesIn(form));
    read();
    // A template fills the form in after its own change event, so the fields are read a moment later.
    const readSoon = () => setTimeout(read);
    form.addEventListener("change", readSoon);
    return () => form.removeEventListener("change", readSoon);
  }, []);

  const { value, error } = useData("/api/subscribers/recipients", {
    components: (subject?.components ?? chosen).join(),
    ...(kind ? { kind } : { incident: subject?.id }),
  });
  const count = value?.count !== undefined && (isOff || isSilent) ? 0 : value?.count;
  return (
    <p ref={element} class="quiet" aria-live="polite" hidden={count === undefined && !error}>
      {count === undefined && error && "The subscribers could not be counted."}
      {count === 0 && "No subscriber will be emailed."}
      {count ? `${plural(count, "subscriber")} will be emailed.` : ""}
    </p>
  );
}
