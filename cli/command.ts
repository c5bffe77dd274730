import { isIPv6 } from "node:net";
import { Command, type CommandUnknownOpts, InvalidArgumentError, Option } from "@commander-js/extra-typings";
import type * as z from "zod";
import { description, version } from "../package.json";
import { configFaults, wording } from "../shared/config/faults.ts";
import { UserError } from "./errors.ts";

function parsePort(flag: string): number {
  if (/^\d+$/.test(flag) && Number(flag) <= 65_535) return Number(flag);
  throw new InvalidArgumentError("--port must be a number from 0 to 65535.");
}

/** Every command accepts these, so that one alias or script can pass them to all. `--help` lists those that it uses. */
export const FLAGS = {
  config: () => new Option("--config <file>", "The config file. (default: fleetlamp.yaml)"),
  kubeconfig: () => new Option("--kubeconfig <file>", "The kubeconfig. (default: KUBECONFIG, then ~/.kube/config)"),
  port: (help = "The port, or 0 for any that is free.") =>
    new Option("--port <number>", help).argParser(parsePort).default(8787),
  host: (help = "The address to listen on.") => new Option("--host <address>", help).default("127.0.0.1"),
  data: () => new Option("--data <folder>", "Where history is kept.").default(".fleetlamp"),
};

export const command = (name: string, summary: string) => new Command(name).description(summary);

export const optionOf = (command: CommandUnknownOpts, flag?: string) =>
  command.options.find(({ long }) => long === flag);

/** The commands that act. One that has subcommands only leads to them. */
export const leafCommands = (commands: CommandUnknownOpts[]) =>
  commands.flatMap((command) => (command.commands.length > 0 ? command.commands : [command]));

/** `fleetlamp` with these commands. `--help` leaves out the `hidden` ones. */
export function programOf(commands: CommandUnknownOpts[], hidden: CommandUnknownOpts[] = []) {
  const program = new Command("fleetlamp")
    .description(`${description} (v${version})`)
    .version(version, "-v, --version")
    .addHelpText("after", '\nWith no command, the demo runs. "fleetlamp COMMAND --help" lists a command\'s options.')
    .hook("preAction", (_, command) => refuseMissingValues(command));
  for (const command of commands) program.addCommand(command, { hidden: hidden.includes(command) });
  for (const command of leafCommands(commands)) {
    for (const option of Object.values(FLAGS).map((make) => make())) {
      if (!optionOf(command, option.long)) command.addOption(option.hideHelp());
    }
    command.configureOutput({ outputError: (text, write) => write(text.replace("\n(", " (")) });
  }
  return program;
}

/** An unset shell variable, as in `--config $FILE --port 80`, must not pass the next flag or nothing as the value. */
function refuseMissingValues(command: CommandUnknownOpts): void {
  const empty = command.options.find((option) =>
    /^(--|$)/.test(String(command.getOptionValue(option.attributeName()))),
  );
  const name = command.parent?.parent ? `${command.parent.name()} ${command.name()}` : command.name();
  if (empty) command.error(`${empty.long} needs a value. See "fleetlamp ${name} --help".`);
}

/** Reads the value of a flag or a variable as the config would, and refuses it in the same words. */
export function parseFlag<T>(name: string, schema: z.ZodType<T>, value: string): T {
  const { data, error } = schema.safeParse(value, { error: wording });
  if (error) throw new UserError(`${name} ${configFaults(error.issues)[0]?.message}`);
  return data;
}

/** Where this machine reaches a server that listens on `host`. */
export function originOf(host: string, port: number): string {
  const address = host.replace(/^(0\.0\.0\.0|::)$/, "127.0.0.1");
  return `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;
}
