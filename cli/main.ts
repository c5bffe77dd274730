#!/usr/bin/env node
import { UserError } from "./errors.ts";
import { commandFirst, program } from "./program.ts";

// A reader such as `head` may close the pipe early.
process.stdout.on("error", () => undefined);

try {
  await program.parseAsync(commandFirst(process.argv.slice(2)), { from: "user" });
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
