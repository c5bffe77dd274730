import type { CommandUnknownOpts } from "@commander-js/extra-typings";
import { leafCommands, optionOf, programOf } from "./command.ts";
import { agent } from "./commands/agent.ts";
import { exportBackup, importBackup } from "./commands/backup.ts";
import { bundleConfig } from "./commands/bundle-config.ts";
import { demo } from "./commands/demo.ts";
import { deploy } from "./commands/deploy.ts";
import { doctor } from "./commands/doctor.ts";
import { incidentCommand } from "./commands/incident.ts";
import { init } from "./commands/init.ts";
import { manifest } from "./commands/manifest.ts";
import { messages } from "./commands/messages.ts";
import { fitCommand, scenarioCommand } from "./commands/planning.ts";
import { schema } from "./commands/schema.ts";
import { serve } from "./commands/serve.ts";
import { statusCommand } from "./commands/status.ts";
import { wait } from "./commands/wait.ts";
import { UserError } from "./errors.ts";

const COMMANDS: CommandUnknownOpts[] = [
  demo,
  serve,
  agent,
  init,
  doctor,
  manifest,
  deploy,
  statusCommand,
  incidentCommand,
  wait,
  fitCommand,
  scenarioCommand,
  exportBackup,
  importBackup,
  schema,
  messages,
  bundleConfig,
];

export const program = programOf(COMMANDS, [bundleConfig]);

const ACTIONS = leafCommands(COMMANDS);

/** Flags may come before the command, but commander reads a command's flags only after it. */
export function commandFirst(words: string[]): string[] {
  for (const [index, word] of words.entries()) {
    const command = COMMANDS.find((each) => each.name() === word);
    const flag = words[index - 1];
    // `--token` takes a value in some commands and not in others, so the command's own meaning comes first.
    const own = command && optionOf(command, flag);
    const isValue = own ? own.required : ACTIONS.some((each) => optionOf(each, flag)?.required);
    if (word.startsWith("-") || isValue) continue;
    const rest = words.toSpliced(index, 1);
    const subcommand = command?.commands.find((each) => each.name() === rest[index]);
    if (subcommand)
      return [word, subcommand.name(), ...rest.toSpliced(index, 1).flatMap((each) => plainSwitch(subcommand, each))];
    return [word, ...(command ? rest.flatMap((each) => plainSwitch(command, each)) : rest)];
  }
  if (words.some((word) => /^(--help|-h|--version|-v)$/.test(word))) return words;
  const real = words.map((word) => word.split("=")[0]).find((flag) => flag === "--config" || flag === "--kubeconfig");
  if (real) throw new UserError(`${real} needs a command, as in "fleetlamp serve ${words.join(" ")}".`);
  return ["demo", ...words];
}

/** A switch may be written as kubectl takes it: `--dry-run=true` or `--dry-run=false`. */
function plainSwitch(command: CommandUnknownOpts, word: string): string[] {
  const [, flag = "", value] = /^(--[\w-]+)=(true|false)$/.exec(word) ?? [];
  if (!optionOf(command, flag)?.isBoolean()) return [word];
  return value === "true" ? [flag] : [];
}
