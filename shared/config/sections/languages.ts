import * as z from "zod";
import { LANGUAGES, type Language } from "../../languages/languages.ts";
import { isObject } from "../../lib/collections.ts";
import { oneOrMore, section } from "../values.ts";

const CODES = Object.keys(LANGUAGES) as Language[];

export const LanguagesSection = oneOrMore(z.enum(CODES), CODES.length);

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
  Object.fromEntries(CODES.map((code) => [code, Messages.describe(`Messages in ${LANGUAGES[code].name}, by key.`)])),
);
