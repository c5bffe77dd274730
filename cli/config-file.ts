import { existsSync } from "node:fs";
import { type Config, resolveConfig, type Variables } from "../shared/config/config.ts";
import { ConfigError } from "../shared/config/faults.ts";
import { holdsSecret, placeholdersIn } from "../shared/config/placeholders.ts";
import { isObject } from "../shared/lib/collections.ts";
import { UserError } from "./errors.ts";
import { readYamlFile, type YamlFile } from "./yaml-file.ts";

export const DEFAULT_CONFIG = "fleetlamp.yaml";

export const environment: Variables = (name) => (Object.hasOwn(process.env, name) ? process.env[name] : undefined);

/** Undefined when no file was asked for and the usual one is not there. */
export async function findConfigFile(flag: string | undefined): Promise<YamlFile | undefined> {
  const file = flag ?? [DEFAULT_CONFIG, "fleetlamp.yml"].find(existsSync);
  return file === undefined ? undefined : readYamlFile(file);
}

export async function requireConfigFile(flag: string | undefined): Promise<YamlFile> {
  const file = await findConfigFile(flag);
  if (file) return file;
  throw new UserError(`There is no ${DEFAULT_CONFIG} here. Write one with "fleetlamp init", or give --config FILE.`);
}

export function resolveFile(file: YamlFile, variables: Variables = environment): Config {
  try {
    return resolveConfig(file.value, variables);
  } catch (error) {
    throw error instanceof ConfigError ? file.error(error.faults) : error;
  }
}

/** For work that needs no credential, such as printing the manifest that will create one. */
export function withStandInSecrets({ value }: YamlFile, variables: Variables = environment): Variables {
  const secrets = placeholdersIn(value).filter(({ path }) => holdsSecret(path));
  return (name) => {
    const secret = secrets.find((placeholder) => placeholder.name === name);
    if (!secret) return variables(name);
    if (secret.path.at(-1) === "smtp") return smtpStandIn(value, name);
    return secret.path.at(-1) === "url" ? "https://unset.invalid" : Buffer.from(name).toString("base64");
  };
}

/** A variable may be the whole URL, or a part of it. Digits pass for a user, a password, a host and a port alike. */
function smtpStandIn(raw: unknown, name: string): string {
  const written = isObject(raw) && isObject(raw.email) ? String(raw.email.smtp) : "";
  return written.startsWith(`\${${name}}`) ? "smtps://unset.invalid" : "465";
}

/** The only variables that the Worker is given: those that the config names, and the two built-in tokens. */
export function variablesFor(raw: unknown, variables: Variables = environment): Record<string, string> {
  const names = [...placeholdersIn(raw).map(({ name }) => name), "FLEETLAMP_ADMIN_TOKEN", "FLEETLAMP_READ_TOKEN"];
  return Object.fromEntries(names.map((name) => [name, variables(name) ?? ""]).filter(([, value]) => value?.trim()));
}

export const hasToken = (config: Config, variables: Record<string, string>): boolean =>
  config.tokens.length > 0 || Boolean(variables.FLEETLAMP_ADMIN_TOKEN ?? variables.FLEETLAMP_READ_TOKEN);
