import { en } from "../../languages/catalogues/en.ts";
import { messageFault } from "../../languages/message.ts";
import type { Fault } from "../faults.ts";
import type { ConfigFile } from "../schema.ts";
import { nearest } from "../suggest.ts";

export function* checkLanguages({ languages, translations }: ConfigFile): Generator<Fault> {
  const repeated = languages.find((language, place) => languages.indexOf(language) !== place);
  if (repeated) yield { path: ["languages"], message: `names "${repeated}" twice. Remove one.` };

  for (const [language, messages = {}] of Object.entries(translations)) {
    if (!languages.some((offered) => offered === language))
      yield {
        path: ["translations", language],
        message: `is never shown. Add ${language} to languages, or remove this.`,
      };
    for (const [key, text] of Object.entries(messages)) {
      const message = overrideFault(key, text);
      if (message) yield { path: ["translations", language, key], message };
    }
  }
}

function overrideFault(key: string, text: string): string | undefined {
  const originals = new Map<string, string>(Object.entries(en));
  const original = originals.get(key);
  if (original) return messageFault(text, original);

  // People who have no list of the keys at hand write the English text in the key's place.
  const meant = [...originals].find(([, english]) => english === key)?.[0] ?? nearest(key, [...originals.keys()]);
  return `is not a message. ${meant ? `Did you mean "${meant}"?` : 'Run "fleetlamp messages" to list the keys.'}`;
}
