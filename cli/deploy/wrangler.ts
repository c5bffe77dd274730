import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { wranglerProgram } from "../package.ts";

interface WranglerOptions {
  capture?: boolean;
  env?: Record<string, string>;
  signal?: AbortSignal;
}

/** Runs wrangler to its end. It has the terminal, unless `capture` asks for its standard output. */
export async function runWrangler(args: string[], { capture, env, signal }: WranglerOptions = {}) {
  const child = spawn(process.execPath, [wranglerProgram(), ...args], {
    stdio: capture ? ["ignore", "pipe", "ignore"] : "inherit",
    env: { WRANGLER_HIDE_BANNER: "true", ...process.env, ...env },
    signal,
  });
  const [[code], output] = await Promise.all([
    once(child, "exit").catch(() => []),
    child.stdout ? text(child.stdout) : "",
  ]);
  return { ok: code === 0, output };
}
