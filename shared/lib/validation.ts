import type * as z from "zod";
import { plural } from "./text.ts";

const TYPES: Record<string, string> = {
  string: "text",
  boolean: "true or false",
  number: "a number",
  int: "a whole number",
  array: "a list",
  object: "an object",
  record: "an object",
};

const FORMATS: Record<string, string> = {
  datetime: "a time with a zone, like 2027-01-09T02:00:00Z",
  date: "a date, like 2027-01-09",
  url: "a URL",
  email: "an email address",
};

const quoted = (values: readonly unknown[]) => values.map((value) => JSON.stringify(value)).join(", ");

function boundInWords(origin: string, bound: number | bigint, side: "least" | "most", inclusive = true): string {
  if (origin === "array") return `must have at ${side} ${plural(Number(bound), "item")}.`;
  if (origin === "string") return `must have at ${side} ${plural(Number(bound), "character")}.`;
  return inclusive ? `must be at ${side} ${bound}.` : `must be ${side === "least" ? "more" : "less"} than ${bound}.`;
}

/** Replaces Zod's own messages, which are written for programmers. Each follows the name of the field. */
export const plainMessage: z.core.$ZodErrorMap = (issue) => {
  if (issue.input === undefined) return "is required.";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPES[issue.expected] ?? issue.expected}.`;
    case "invalid_value":
      return `must be ${issue.values.length > 1 ? "one of " : ""}${quoted(issue.values)}.`;
    case "too_small":
      if (issue.minimum === 1 && issue.origin === "string") return "must not be empty.";
      if (issue.minimum === 1 && issue.origin === "array") return "must have at least one.";
      return boundInWords(issue.origin, issue.minimum, "least", issue.inclusive);
    case "too_big":
      return boundInWords(issue.origin, issue.maximum, "most", issue.inclusive);
    case "invalid_format":
      return `must be ${FORMATS[issue.format] ?? "written in the form that /api/openapi.json gives"}.`;
    case "unrecognized_keys":
      return `${quoted(issue.keys)} ${issue.keys.length > 1 ? "are not fields" : "is not a field"} of this request.`;
    default:
      return "is not valid.";
  }
};
