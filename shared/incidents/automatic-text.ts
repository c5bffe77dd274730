import * as z from "zod";
import { type Translator, translatorFor } from "../languages/translator.ts";
import { escapeMarkdown } from "../lib/markdown.ts";
import { Impact } from "./model.ts";

/** A component that a text mentions. Its name is looked up whenever the text is shown. */
export const Subject = z.object({
  id: z.string(),
  /** Set when only some of its regions are meant. Their public names are looked up in the same way. */
  clusters: z.array(z.string()).optional(),
});
export type Subject = z.infer<typeof Subject>;

/** A title or an update from monitoring. It is stored as a code with arguments, so that it can be shown in any language. */
export const AutomaticText = z.object({
  code: z.enum([
    "title",
    "opened",
    "widened",
    "worsened",
    "recovered",
    "overridden",
    "unmonitored",
    "relapsed",
    "withdrawn",
    "withdrawn_title",
  ]),
  impact: Impact,
  subjects: z.array(Subject),
  /** Format 1 stored the words themselves. They are shown for as long as every name in them may be. */
  asWritten: z.string().optional(),
});
export type AutomaticText = z.infer<typeof AutomaticText>;

/** What one audience may read of the components that a text mentions. */
export interface Naming {
  /** Nothing for a component that this audience may not know of. */
  nameOf(subject: Subject): string | undefined;
  showsAsWritten: boolean;
}

const MOST_NAMES = 3;

/** An automatic text as one audience may read it: with names in place of ids, and not yet in any language. */
export interface NamedText extends Pick<AutomaticText, "code" | "impact"> {
  /** The first few, which are all that a text spells out. */
  names: string[];
  /** How many names there are in all. */
  count: number;
}

export const automaticText = (
  code: AutomaticText["code"],
  impact: Impact,
  components: readonly Subject[],
): AutomaticText => ({ code, impact, subjects: components.map(({ id, clusters }) => ({ id, clusters })) });

export function namedText({ code, impact, subjects }: AutomaticText, naming: Naming): NamedText {
  const names = subjects.flatMap((subject) => naming.nameOf(subject) ?? []);
  return { code, impact, names: names.slice(0, MOST_NAMES), count: names.length };
}

/** As plain text. */
export const titleIn = (t: Translator, text: NamedText): string => sentence(t, text, listIn(t, text));

/** As Markdown. */
export const bodyIn = (t: Translator, text: NamedText): string => sentence(t, text, escapeMarkdown(listIn(t, text)));

/** As plain English text. What a person wrote is returned as it is. */
export const titleInWords = (text: string | AutomaticText, naming: Naming): string => inEnglish(text, naming, titleIn);

/** As English Markdown. What a person wrote is returned as it is. */
export const bodyInWords = (text: string | AutomaticText, naming: Naming): string => inEnglish(text, naming, bodyIn);

function inEnglish(text: string | AutomaticText, naming: Naming, write: typeof titleIn): string {
  if (typeof text === "string") return text;
  if (text.asWritten !== undefined && naming.showsAsWritten) return text.asWritten;
  return write(translatorFor("en"), namedText(text, naming));
}

function sentence(t: Translator, { code, impact }: NamedText, names: string): string {
  if (code === "worsened") return t(`automatic.worsened.${impact}`);
  return t(`automatic.${code}`, { names, impact: t(`automatic.impact.${impact}`) });
}

function listIn(t: Translator, { names, count }: NamedText): string {
  if (count === 0) return t("automatic.internalService");
  if (count <= MOST_NAMES) return t.list(names);
  return t.list([...names.slice(0, MOST_NAMES - 1), t("automatic.others", { count: count - MOST_NAMES + 1 })]);
}
