import * as z from "zod";
import { escapeMarkdown } from "../lib/markdown.ts";
import { Impact } from "./model.ts";

/** A component that a text mentions. Its name is looked up whenever the text is shown. */
export const Subject = z.object({
  id: z.string(),
  /** Set when only some of its regions are meant. Their public names are looked up in the same way. */
  clusters: z.array(z.string()).optional(),
});
export type Subject = z.infer<typeof Subject>;

/** A title or an update from monitoring. It is stored as a code with arguments, and put into words only here. */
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

const IMPACT_WORDS: Record<Impact, string> = {
  none: "Problem",
  minor: "Degraded performance",
  major: "Partial outage",
  critical: "Major outage",
};

const WORDING: Record<AutomaticText["code"], (names: string, impact: string) => string> = {
  title: (names, impact) => `${impact}: ${names}`,
  withdrawn_title: (names) => `False alarm: ${names}`,
  opened: (names) => `Monitoring found a problem with ${names}.`,
  widened: (names) => `This also affects ${names}.`,
  worsened: (_, impact) => `This is now a ${impact.toLowerCase()}.`,
  recovered: () => "Monitoring shows that service is back to normal.",
  overridden: (names) => `Our team has marked ${names} as operational.`,
  unmonitored: () => "What this affected is no longer monitored.",
  relapsed: (names) => `Monitoring shows a problem with ${names} again.`,
  withdrawn: (names) => `The report of a problem with ${names} was a false alarm. Service was not affected.`,
};

export const automaticText = (
  code: AutomaticText["code"],
  impact: Impact,
  components: readonly Subject[],
): AutomaticText => ({ code, impact, subjects: components.map(({ id, clusters }) => ({ id, clusters })) });

/** As plain text. What a person wrote is returned as it is. */
export const titleInWords = (text: string | AutomaticText, naming: Naming): string =>
  wordsOf(text, naming, (names) => names);

/** As Markdown. What a person wrote is returned as it is. */
export const bodyInWords = (text: string | AutomaticText, naming: Naming): string =>
  wordsOf(text, naming, escapeMarkdown);

function wordsOf(text: string | AutomaticText, naming: Naming, escaped: (names: string) => string): string {
  if (typeof text === "string") return text;
  if (text.asWritten !== undefined && naming.showsAsWritten) return text.asWritten;
  const names = text.subjects.flatMap((subject) => naming.nameOf(subject) ?? []);
  return WORDING[text.code](escaped(listInWords(names)), IMPACT_WORDS[text.impact]);
}

const LIST = new Intl.ListFormat("en-GB");

function listInWords(names: readonly string[]): string {
  if (names.length === 0) return "an internal service";
  if (names.length <= MOST_NAMES) return LIST.format(names);
  return LIST.format([...names.slice(0, MOST_NAMES - 1), `${names.length - MOST_NAMES + 1} others`]);
}
