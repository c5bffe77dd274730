import { isObject } from "../lib/collections.ts";
import type { ConfigPath, Fault } from "./faults.ts";

export type Variables = (name: string) => string | undefined;

/** `${NAME}`. A doubled `$` keeps the rest as it is written. */
const PLACEHOLDER = /(\$?)\$\{([^}]*)\}/g;

/** A copy of a parsed config with each value that is no list or mapping replaced. */
export function mapValues(
  value: unknown,
  replace: (value: unknown, path: ConfigPath) => unknown,
  path: ConfigPath = [],
): unknown {
  if (Array.isArray(value)) return value.map((item, index) => mapValues(item, replace, [...path, index]));
  if (!isObject(value)) return replace(value, path);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapValues(item, replace, [...path, key])]),
  );
}

export function placeholdersIn(raw: unknown): { name: string; path: ConfigPath }[] {
  const found: { name: string; path: ConfigPath }[] = [];
  mapValues(raw, (value, path) => {
    for (const [, escaped, name = ""] of String(value).matchAll(PLACEHOLDER)) if (!escaped) found.push({ name, path });
  });
  return found;
}

/** An unset variable's placeholder stays. A filled-in value is never searched for placeholders itself. */
export const fill = (raw: unknown, variables: Variables): unknown =>
  mapValues(raw, (value) =>
    typeof value === "string"
      ? value.replace(PLACEHOLDER, (whole, escaped, name) => (escaped ? whole.slice(1) : variables(name) || whole))
      : value,
  );

export const placeholderFaults = (raw: unknown, variables: Variables): Fault[] =>
  placeholdersIn(raw).flatMap(({ name, path }) => {
    if (!/^\w+$/.test(name)) {
      return { path, message: "has a malformed placeholder. Write ${NAME} with letters, digits and underscores only." };
    }
    const value = variables(name);
    if (value?.trim()) return [];
    const state = value === undefined ? "not set" : "empty";
    return { path, message: `needs the variable ${name}, which is ${state}. Set it in the environment.` };
  });

/** A message may repeat a setting, so what came from a variable turns back into its placeholder. */
export function concealer(raw: unknown, variables: Variables): (message: string) => string {
  const placeholders = placeholdersIn(raw);
  return (message) =>
    placeholders.reduce((text, { name }) => {
      const value = variables(name)?.trim() ?? "";
      // Anything shorter is no secret, and would match inside ordinary words.
      return value.length < 6 ? text : text.replaceAll(value, () => `\${${name}}`);
    }, message);
}

/** Where a credential goes. A notification URL is one, and a header often is. */
export function holdsSecret(path: ConfigPath): boolean {
  const [parent, key] = path.slice(-2).map(String);
  if (parent === "labels" || path.includes("clusters", 1)) return false;
  return (
    parent === "headers" ||
    /^(secret|clientSecret|token|apiKey|apiSecret|smtp)$/.test(key ?? "") ||
    (path[0] === "clusters" && path.length === 3 && key === "agent") ||
    (path[0] === "notify" && (key === "url" || key === "key"))
  );
}
