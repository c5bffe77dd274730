#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { programOf } from "./command.ts";
import { UserError } from "./errors.ts";

// A reader such as `head` may close the pipe early.
process.stdout.on("error", () => undefined);

const words = process.argv.slice(2);
try {
  if (words[0] === "agent") {
    // An agent runs in every cluster, and loading the other commands would add about 45 MB to its memory.
    const { agent } = await import("./commands/agent.ts");
    await programOf([agent]).parseAsync(words, { from: "user" });
  } else if (words[0] === "serve") {
    // V8 would grow its space for new objects to 32 MB and keep it. workerd does the work, so Node needs little of it.
    setFlagsFromString("--semi-space-growth-factor=1");
    const { serve } = await import("./commands/serve.ts");
    await programOf([serve]).parseAsync(words, { from: "user" });
  } else {
    const { commandFirst, program } = await import("./program.ts");
    await program.parseAsync(commandFirst(words), { from: "user" });
  }
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
