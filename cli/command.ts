import { isIPv6 } from "node:net";
import { type ArgsDef, defineCommand, type ParsedArgs, parseArgs } from "citty";
import { nearest } from "../shared/config/suggest.ts";
import { UserError } from "./errors.ts";

export const textFlag = (valueHint: string, description: string) =>
  ({ type: "string", valueHint, description }) as const;

export const FLAGS = {
  config: textFlag("file", "The config file. (Default: fleetlamp.yaml)"),
  kubeconfig: textFlag("file", "The kubeconfig. (Default: KUBECONFIG, then ~/.kube/config)"),
  port: { ...textFlag("number", "The port, or 0 for any that is free."), default: "8787" },
  host: { ...textFlag("address", "The address to listen on."), default: "127.0.0.1" },
  data: { ...textFlag("folder", "Where history is kept."), default: ".fleetlamp" },
} as const;

interface Definition<Args extends ArgsDef> {
  name: string;
  description: string;
  hidden?: boolean;
  args: Args;
  run(args: ParsedArgs<Args>): Promise<void>;
}

export const command = <const Args extends ArgsDef>({ args, run, ...meta }: Definition<Args>) =>
  defineCommand({
    meta,
    args,
    async run({ rawArgs }) {
      try {
        // Every command takes the common flags, so that one alias or script can pass them to all.
        const known: ArgsDef = { ...FLAGS, ...args };
        const parsed = parseArgs<Args>(rawArgs, known);
        checkArguments(meta.name, known, rawArgs, parsed);
        await run(parsed);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        console.error(error.message);
        process.exitCode = 1;
      }
    },
  });

/** citty ignores what it does not know, so `deploy --dryrun` would deploy. */
function checkArguments(name: string, known: ArgsDef, words: string[], parsed: { _: string[] }): void {
  const flags = Object.keys(known).filter((key) => known[key]?.type !== "positional");
  const help = `See "fleetlamp ${name} --help".`;
  for (const word of words.filter((word) => /^-./.test(word))) {
    const [given = ""] = word.split("=");
    const flag = given.replace(/^--/, "");
    if (flags.includes(flag)) continue;
    const near = nearest(flag, flags);
    throw new UserError(`${given} is not an option of ${name}. ${near ? `Did you mean --${near}?` : help}`);
  }
  const [empty] =
    Object.entries(parsed).find(([key, value]) => flags.includes(key) && /^(--|$)/.test(`${value}`)) ?? [];
  if (empty) throw new UserError(`--${empty} needs a value. ${help}`);

  const extra = parsed._[Object.keys(known).length - flags.length];
  if (extra !== undefined) throw new UserError(`${name} did not expect "${extra}". ${help}`);
}

export function parsePort(flag: string): number {
  if (/^\d+$/.test(flag) && Number(flag) <= 65_535) return Number(flag);
  throw new UserError("--port must be a number from 0 to 65535.");
}

/** Where this machine reaches a server that listens on `host`. */
export function originOf(host: string, port: number): string {
  const address = host.replace(/^(0\.0\.0\.0|::)$/, "127.0.0.1");
  return `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;
}
