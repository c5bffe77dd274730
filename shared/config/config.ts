import { isObject } from "../lib/collections.ts";
import { checkNames } from "./checks/names.ts";
import { checkRequests } from "./checks/requests.ts";
import { checkSettings } from "./checks/settings.ts";
import { checkSize } from "./checks/size.ts";
import { checkTargets } from "./checks/targets.ts";
import { ConfigError, type ConfigPath, configFaults, type Fault, isWithin, wording } from "./faults.ts";
import { concealer, fill, placeholderFaults, type Variables } from "./placeholders.ts";
import { withDefaults } from "./resolve.ts";
import { ConfigFile } from "./schema.ts";

export type { Variables } from "./placeholders.ts";
export type { HeartbeatTarget, ObjectTarget, Target } from "./resolve.ts";

export type Config = ReturnType<typeof withDefaults>;
export type ClusterConfig = Config["clusters"][number];
export type ComponentConfig = Config["components"][number];
export type WebhookConfig = Config["webhooks"][number];
export type NotifyConfig = Config["notify"][number];
export type ParalusConfig = NonNullable<Config["paralus"]>;

/**
 * From a parsed fleetlamp.yaml to settings with every default decided. Durations are milliseconds.
 * Throws a ConfigError with every fault that can be found in one go.
 */
export function resolveConfig(raw: unknown, variables: Variables): Config {
  const filled = fill(raw ?? {}, variables);
  const parsed = ConfigFile.safeParse(filled, { error: wording });
  const malformed = configFaults(parsed.error?.issues ?? []);
  const faults = withConsequences(placeholderFaults(raw, variables), malformed);

  // Without its faulty settings the file may still be whole enough to check as a whole.
  const file = parsed.data ?? ConfigFile.safeParse(without(filled, malformed)).data;
  const conflicts = file
    ? [...checkSettings(file), ...checkNames(file), ...checkTargets(file), ...checkRequests(file), ...checkSize(file)]
    : [];
  if (parsed.data && faults.length + conflicts.length === 0) return withDefaults(parsed.data);
  const conceal = concealer(raw, variables);
  throw new ConfigError(
    withConsequences(faults, conflicts).map(({ path, message }) => ({ path, message: conceal(message) })),
  );
}

/** A cluster with none of these is known only through Paralus. */
export const hasDirectAccess = ({ agent, url, context }: ClusterConfig): boolean => Boolean(agent ?? url ?? context);

/** A later fault at the same place as an earlier one only repeats it. */
const withConsequences = (earlier: Fault[], later: Fault[]): Fault[] => [
  ...earlier,
  ...later.filter(({ path }) => !earlier.some((fault) => isWithin(fault.path, path))),
];

function without(value: unknown, faults: Fault[], path: ConfigPath = []): unknown {
  const below = faults.filter((fault) => isWithin(fault.path, path));
  if (below.length === 0) return value;
  if (Array.isArray(value)) return value.map((item, index) => without(item, below, [...path, index]));
  if (!isObject(value)) return value;
  const isSound = (key: string) => !below.some((fault) => isWithin([...path, key], fault.path));
  const entries = Object.entries(value).filter(([key]) => isSound(key));
  return Object.fromEntries(entries.map(([key, item]) => [key, without(item, below, [...path, key])]));
}
