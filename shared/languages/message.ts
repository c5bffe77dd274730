import { type MessageFormatElement, parse, TYPE } from "@formatjs/icu-messageformat-parser";
import { unique } from "../lib/collections.ts";

/**
 * Two departures from ICU suit text that people type: an apostrophe is always an apostrophe, where ICU would let
 * `d'{name}` hide the argument, and `<b>` is text.
 */
export const parseMessage = (message: string): MessageFormatElement[] =>
  parse(message.replace(/''?/g, "''"), { ignoreTag: true });

/** The elements that take an argument, however deeply they are nested. */
const argumentsIn = (elements: MessageFormatElement[]): { value: string; type: TYPE }[] =>
  elements.flatMap((element) => {
    if (element.type === TYPE.literal || element.type === TYPE.pound) return [];
    const branches = "options" in element ? Object.values(element.options) : [];
    return [element, ...branches.flatMap(({ value }) => argumentsIn(value))];
  });

export const argumentNames = (message: string): string[] =>
  unique(argumentsIn(parseMessage(message)).map(({ value }) => value));

/** Why `message` cannot stand in for `original`, as the end of a sentence. Undefined if it can. */
export function messageFault(message: string, original: string): string | undefined {
  let elements: MessageFormatElement[];
  try {
    elements = parseMessage(message);
  } catch (error) {
    if (error instanceof Error && error.message === "MISSING_OTHER_CLAUSE")
      return "has no form for other numbers. Add one, as in {count, plural, one {# day} other {# days}}.";
    return `has a brace that is unmatched, or that holds no argument. Write it like the English text: ${original}`;
  }

  const known = argumentNames(original);
  for (const { value: name, type } of argumentsIn(elements)) {
    if (!known.includes(name)) {
      const remedy = known.length > 0 ? `Use only ${known.map((each) => `{${each}}`).join(" and ")}.` : "Remove it.";
      return `uses {${name}}, which this message is not given. ${remedy}`;
    }
    const isCounted = name === "count" && (type === TYPE.plural || type === TYPE.number);
    if (type !== TYPE.argument && !isCounted) return `cannot format {${name}} in that way. Write just {${name}}.`;
  }
  return undefined;
}
