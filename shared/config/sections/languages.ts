import * as z from "zod";
import { firstOffered, LANGUAGE_CODES, LANGUAGES } from "../../languages/languages.ts";
import { isObject } from "../../lib/collections.ts";
import { oneOrMore, section } from "../values.ts";

const Code = z.preprocess(
  (tag) => firstOffered([String(tag)], LANGUAGE_CODES) ?? tag,
  z.enum(LANGUAGE_CODES, {
    error: ({ input }) =>
      String(input).includes(",")
        ? "must be a list, like [en, de]."
        : `is not a language that Fleetlamp has. Use one of: ${LANGUAGE_CODES.join(", ")}.`,
  }),
);

export const LanguagesSection = oneOrMore(Code, LANGUAGE_CODES.length);

const Message = z
  .string({
    error: ({ input }) =>
      isObject(input)
        ? 'must be text. Write the whole key on one line, like home.systems, and put quotes around text that starts with "{".'
        : undefined,
  })
  .trim()
  .min(1)
  .max(1000);

const Messages = z.record(z.string(), Message).optional();

export const TranslationsSection = section(
  Object.fromEntries(
    LANGUAGE_CODES.map((code) => [code, Messages.describe(`Messages in ${LANGUAGES[code].name}, by key.`)]),
  ),
);
