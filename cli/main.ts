#!/usr/bin/env node
import { stripVTControlCharacters } from "node:util";
import { defineCommand, renderUsage, runMain } from "citty";
import { description, version } from "../package.json";
import { subCommands } from "./commands/all.ts";

/** citty drops the flags that come before a command. With no command, the demo runs. */
function commandFirst(words: string[]): string[] {
  if (words.includes("--version")) return ["--version"];
  if (words[0] && !words[0].startsWith("-")) return words;
  const index = words.findIndex((word) => Object.hasOwn(subCommands, word));
  if (index >= 0) return [...words.slice(index, index + 1), ...words.toSpliced(index, 1)];
  return words.some((word) => /^(--help|-h|-v)$/.test(word)) ? words : ["demo", ...words];
}

// A reader such as `head` may close the pipe early.
process.stdout.on("error", () => undefined);

await runMain(defineCommand({ meta: { name: "fleetlamp", version, description }, subCommands }), {
  rawArgs: commandFirst(process.argv.slice(2)),
  async showUsage(command, parent) {
    const usage = await renderUsage(command, parent);
    console.log(process.stdout.isTTY ? usage : stripVTControlCharacters(usage));
  },
});
