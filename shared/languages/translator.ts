import { IntlMessageFormat } from "intl-messageformat";
import { cached } from "../lib/memoize.ts";
import { de } from "./catalogues/de.ts";
import { type Catalogue, en, type MessageKey } from "./catalogues/en.ts";
import { es } from "./catalogues/es.ts";
import { fr } from "./catalogues/fr.ts";
import { ja } from "./catalogues/ja.ts";
import { pt } from "./catalogues/pt.ts";
import { zh } from "./catalogues/zh.ts";
import { LANGUAGES, type Language } from "./languages.ts";
import { parseMessage } from "./message.ts";

export const CATALOGUES: Record<Language, Catalogue> = { en, de, fr, es, pt, ja, zh };

/** The config's own wording, by language and key. */
type Translations = Partial<Record<Language, Record<string, string>>>;

type Before<Text, Mark extends string> = Text extends `${infer Head}${Mark}${string}` ? Head : Text;
type OneWord<Text> = Text extends `${string}${" " | "#" | "{"}${string}` ? never : Text;

/** The names in a message's `{name}` and `{name, plural, …}`. A plural's forms are told apart by their spaces. */
type ArgumentsOf<Message> = Message extends `${string}{${infer Rest}`
  ? OneWord<Before<Before<Rest, "}">, ",">> | ArgumentsOf<Rest>
  : never;

type Values<Key extends MessageKey, Value, Name extends string = ArgumentsOf<(typeof en)[Key]>> = [Name] extends [never]
  ? []
  : [values: { [Each in Name]: Each extends "count" ? number : Value }];

/** Puts a message into words in one language. The result is plain text, to be escaped wherever it is shown. */
export interface Translator {
  <Key extends MessageKey>(key: Key, ...values: Values<Key, string>): string;
  /** For a message whose arguments are elements, such as a time or a link. */
  rich<Key extends MessageKey>(key: Key, ...values: Values<Key, string | object>): (string | object)[];
  /** As in "A, B and C". */
  list(items: readonly string[]): string;
  language: Language;
  /** For `Intl`. */
  locale: string;
}

const BUILT_IN: Translations = {};
const translators = new WeakMap<Translations, Map<Language, Translator>>();

/** Kept for as long as the config is, because parsing a message costs far more than formatting it. */
export function translatorFor(language: Language, configured = BUILT_IN): Translator {
  const translations = configured[language] ? configured : BUILT_IN;
  const byLanguage = cached(translators, translations, () => new Map<Language, Translator>());
  return cached(byLanguage, language, () => createTranslator(language, translations[language]));
}

function createTranslator(language: Language, overrides: Record<string, string> = {}): Translator {
  const { locale } = LANGUAGES[language];
  const lists = new Intl.ListFormat(locale);
  const formats = new Map<MessageKey, IntlMessageFormat>();

  function rich(key: MessageKey, values?: Record<string, string | number | object>) {
    const message = overrides[key] ?? CATALOGUES[language][key];
    const format = cached(formats, key, () => new IntlMessageFormat(parseMessage(message), locale));
    return format.formatToParts<object>(values).map(({ value }) => value);
  }
  const text = (key: MessageKey, values?: Record<string, string | number>) => rich(key, values).join("");
  return Object.assign(text, { rich, list: (items: readonly string[]) => lists.format(items), language, locale });
}
