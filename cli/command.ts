import { isIPv6 } from "node:net";
import { Command, InvalidArgumentError, Option } from "@commander-js/extra-typings";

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

export const command = (name: string, description: string) => new Command(name).description(description);

/** Where this machine reaches a server that listens on `host`. */
export function originOf(host: string, port: number): string {
  const address = host.replace(/^(0\.0\.0\.0|::)$/, "127.0.0.1");
  return `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;
}
