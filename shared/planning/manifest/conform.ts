import { distance } from "fastest-levenshtein";
import * as z from "zod";
import { isObject } from "../../lib/collections.ts";
import type { ManifestPath } from "./documents.ts";

export type Refuse = (path: ManifestPath, cause: string) => Error;

/** Ignoring one of these for its indentation would change the answer without a word. */
const WEIGHTY_FIELDS = new Set([
  ...["resources", "requests", "limits", "cpu", "memory", "nodeSelector", "tolerations", "topologySpreadConstraints"],
  ...["affinity", "nodeAffinity", "podAffinity", "podAntiAffinity", "matchLabels", "matchExpressions"],
]);

const TYPE_WORDS: Record<string, string> = {
  object: "a set of fields",
  record: "a set of fields",
  array: "a list",
  number: "a whole number",
  boolean: "true or false",
};

/** Reads a document's text values as the types that the schema asks for. */
export function parseAs<T>(schema: z.ZodType<T>, value: unknown, path: ManifestPath, refuse: Refuse): T {
  const result = schema.safeParse(conform(schema, value, path, refuse), { reportInput: true });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const expected = issue?.code === "invalid_type" ? TYPE_WORDS[issue.expected] : undefined;
  const below = issue?.path.filter((step) => typeof step !== "symbol") ?? [];
  throw refuse([...path, ...below], issue?.input === undefined ? "is missing." : `must be ${expected ?? "text"}.`);
}

function conform(schema: z.core.$ZodType, value: unknown, path: ManifestPath, refuse: Refuse): unknown {
  if (schema instanceof z.ZodOptional) return conform(schema.unwrap(), value, path, refuse);
  if (typeof value === "string") return scalar(schema, value);
  if (value === null) return schema instanceof z.ZodString ? "" : undefined;
  if (schema instanceof z.ZodArray && Array.isArray(value)) {
    const items = value.map((item, index) => conform(schema.element, item, [...path, index], refuse));
    return items.filter((item) => item !== undefined);
  }
  if (!isObject(value)) return value;

  const fields = Object.entries(value).map(([key, item]) => {
    const field = fieldOf(schema, key, path, refuse);
    // An empty key is an absent field, but an empty label has a value.
    const absent = !field || (item === null && schema instanceof z.ZodObject);
    return [key, absent ? undefined : conform(field, item, [...path, key], refuse)];
  });
  return Object.fromEntries(fields.filter(([, item]) => item !== undefined));
}

function scalar(schema: z.core.$ZodType, text: string): unknown {
  if (schema instanceof z.ZodNumber && /^[+-]?\d+(\.0*)?$/.test(text)) return Number(text);
  if (schema instanceof z.ZodBoolean && /^(true|yes|on)$/i.test(text)) return true;
  if (schema instanceof z.ZodBoolean && /^(false|no|off)$/i.test(text)) return false;
  return text;
}

function fieldOf(
  schema: z.core.$ZodType,
  key: string,
  path: ManifestPath,
  refuse: Refuse,
): z.core.$ZodType | undefined {
  if (schema instanceof z.ZodRecord) return schema.valueType;
  if (!(schema instanceof z.ZodObject)) return undefined;
  if (Object.hasOwn(schema.shape, key)) return schema.shape[key];

  if (WEIGHTY_FIELDS.has(key)) throw refuse([...path, key], "does not belong here. Check its indentation.");
  const meant = Object.keys(schema.shape).find((name) => distance(name, key) <= (name.length > 5 ? 2 : 0));
  if (meant) throw refuse([...path, key], `is not a field. Did you mean "${meant}"?`);
  return undefined;
}
