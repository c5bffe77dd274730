import * as z from "zod";
import { sortBy, sumBy } from "../lib/collections.ts";
import { suggest } from "./suggest.ts";

export type ConfigPath = readonly PropertyKey[];

/** The message continues a sentence that starts with the path. It never quotes a value that may be a secret. */
export interface Fault {
  path: ConfigPath;
  message: string;
}

export const describeFault = ({ path, message }: Fault): string =>
  `${z.core.toDotPath(path) || "The config"} ${message}`;

export class ConfigError extends Error {
  constructor(readonly faults: readonly Fault[]) {
    super(faults.map(describeFault).join("\n"));
  }
}

export const isWithin = (path: ConfigPath, parent: ConfigPath): boolean =>
  parent.every((key, index) => path[index] === key);

const TYPES: Record<string, string> = {
  string: "text",
  boolean: "true or false",
  number: "a whole number",
  int: "a whole number",
  array: 'a list, with "- " before each item',
  object: "a mapping of settings, like key: value",
  record: "a mapping, like { key: value }",
};

/** Words Zod's own issues to follow the path. */
export const wording: z.core.$ZodErrorMap = (issue) => {
  if (issue.input === undefined) return "is missing. Add it.";
  if (issue.input === null) return "is empty. Fill it in or remove it.";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPES[issue.expected] ?? issue.expected}.`;
    case "invalid_value":
      return `is not one of the choices. ${suggest(String(issue.input), issue.values.map(String))}`;
    case "too_small":
      return typeof issue.input === "number"
        ? `must be at least ${issue.minimum}.`
        : "is empty. Fill it in or remove it.";
    case "too_big":
      if (typeof issue.input === "number") return `must be at most ${issue.maximum}.`;
      return `may hold at most ${issue.maximum} ${issue.origin === "array" ? "items" : "characters"}.`;
    default:
      return undefined;
  }
};

export function configFaults(issues: readonly z.core.$ZodIssue[], parent: ConfigPath = []): Fault[] {
  return issues.flatMap((issue) => {
    const path = [...parent, ...issue.path];
    switch (issue.code) {
      case "unrecognized_keys":
        return issue.message
          .split("\n")
          .map((message, index) => ({ path: [...path, issue.keys[index] ?? ""], message }));
      case "invalid_key":
        return configFaults(issue.issues, path);
      case "invalid_union":
        return configFaults(sortBy(issue.errors, unlikeliness)[0] ?? [], path);
      default:
        return [{ path, message: issue.message }];
    }
  });
}

/** Of a union's forms, the writer meant the one that has the right type and knows most of the keys. */
const unlikeliness = (issues: readonly z.core.$ZodIssue[]): number =>
  sumBy(issues, (issue) => {
    if (issue.code === "unrecognized_keys") return 10 * issue.keys.length;
    return issue.path.length === 0 ? 1000 : 1;
  });
