import { Argument } from "@commander-js/extra-typings";
import { stringify } from "yaml";
import { LANGUAGE_CODES } from "../../shared/languages/languages.ts";
import { CATALOGUES } from "../../shared/languages/translator.ts";
import { command } from "../command.ts";

export const messages = command("messages", "Print a language's built-in messages, to reword some in the config.")
  .addArgument(new Argument("[language]").choices(LANGUAGE_CODES).default("en"))
  .action((language) => {
    process.stdout.write(stringify({ translations: { [language]: CATALOGUES[language] } }, { lineWidth: 0 }));
  });
