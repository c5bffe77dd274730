import { nearest } from "../../config/suggest.ts";
import { parseQuantity } from "../../kubernetes/quantity.ts";
import { isObject } from "../../lib/collections.ts";
import { Unquoted } from "./documents.ts";
import { type ManifestFault, type ManifestPath, refused, unknownField, unreadable } from "./faults.ts";
import derived from "./kubernetes-schema.json";

/**
 * `npm run build:kubernetes-schema` derives this from a real API server. A field's type is a name in `types`, `[item]`,
 * `{value}`, choices as `a|b`, or one of `string`, `integer`, `boolean`, `quantity`, `int-or-string` and `any`.
 * A final `!` makes the field required. It is plain data, so it adds almost nothing to the Worker's start-up.
 */
const SCHEMA: {
  version: string;
  kinds: Record<string, string>;
  types: Record<string, Record<string, string>>;
} = derived;

export const BUILT_IN_KINDS = Object.entries(SCHEMA.kinds).map(([key, type]) => {
  const [apiVersion = "", kind = ""] = key.split(" ");
  return { apiVersion, kind, type };
});

export const hasField = (type: string, field: string): boolean => Object.hasOwn(SCHEMA.types[type] ?? {}, field);

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  isObject(value) && !(value instanceof Unquoted);

export const scalarText = (value: unknown): string | undefined =>
  value instanceof Unquoted ? value.text : typeof value === "string" ? value : undefined;

/** Gives `value` with each scalar in the type that Kubernetes wants, and adds what is wrong with it to `faults`. */
export function conform(type: string, value: unknown, path: ManifestPath, faults: ManifestFault[]): unknown {
  const fail = (message: string) => void faults.push(unreadable(path, message));
  const inner = type.slice(1, -1);
  const fields = SCHEMA.types[type];
  if (type === "any") return undefined;

  if (type.startsWith("[")) {
    if (!Array.isArray(value)) return fail('must be a list, with "- " before each item.');
    return value.flatMap((item, index) =>
      item === null ? [] : (conform(inner, item, [...path, index], faults) ?? []),
    );
  }
  if (!fields && !type.startsWith("{")) return conformScalar(type, value, path, faults);
  if (!isMapping(value)) return fail("must be a set of fields.");
  if (fields) return conformFields(type, value, path, faults);

  const entries = Object.entries(value).map(([key, item]) => {
    // An empty label has a value, but an empty request does not.
    const empty = inner === "string" ? "" : undefined;
    return [key, item === null ? empty : conform(inner, item, [...path, key], faults)];
  });
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
}

function conformFields(type: string, value: Record<string, unknown>, path: ManifestPath, faults: ManifestFault[]) {
  const fields = SCHEMA.types[type] ?? {};
  const result: Record<string, unknown> = {};
  for (const [key, item] of Object.entries(value)) {
    const field = hasField(type, key) ? fields[key]?.replace("!", "") : undefined;
    if (!field) faults.push(describeUnknown(type, [...path, key]));
    else if (item !== null) result[key] = conform(field, item, [...path, key], faults);
  }
  for (const [key, field] of Object.entries(fields)) {
    if (field.endsWith("!") && (value[key] ?? null) === null) faults.push(refused([...path, key], "is missing."));
  }
  return result;
}

function describeUnknown(type: string, path: ManifestPath): ManifestFault {
  const key = String(path.at(-1));
  const names = Object.keys(SCHEMA.types[type] ?? {});
  // Compose files keep their anchors under such keys. Nothing is misread, but Kubernetes has no such convention.
  if (key.startsWith("x-")) return refused(path, "is not a field. Put the anchor where its value is first used.");
  if (type.endsWith(".LabelSelector") && !nearest(key, names)) {
    return unknownField(path, "is not a field. Labels go under matchLabels.");
  }
  const below = names.find((name) => hasField(SCHEMA.types[type]?.[name]?.replace(/[[\]!]/g, "") ?? "", key));
  const meant = nearest(key, names) ?? names.find((name) => key.length > 5 && name.startsWith(key));
  if (below && below !== "metadata") {
    return unknownField(path, `does not belong here. Check its indentation: it may belong under ${below}.`);
  }
  if (meant) return unknownField(path, `is not a field. Did you mean "${meant}"?`);
  if (Object.keys(SCHEMA.types).some((other) => hasField(other, key))) {
    return unknownField(path, "does not belong here. Check its indentation.");
  }
  return unknownField(path, `is not a field in Kubernetes ${SCHEMA.version}. For a newer cluster, add validate=false.`);
}

function conformScalar(type: string, value: unknown, path: ManifestPath, faults: ManifestFault[]): unknown {
  const text = scalarText(value);
  const unquoted = value instanceof Unquoted ? value.value : undefined;
  const fail = (message: string) => void faults.push(unreadable(path, message));
  const readAnyway = (meant: unknown, message: string) => {
    faults.push(refused(path, message));
    return meant;
  };

  switch (type) {
    case "integer":
      if (Number.isSafeInteger(unquoted)) return unquoted;
      return /^[+-]?\d{1,15}$/.test(text ?? "")
        ? readAnyway(Number(text), "must be a number, without quotes.")
        : fail("must be a whole number.");
    case "boolean":
      if (typeof unquoted === "boolean") return unquoted;
      return /^(true|false)$/i.test(text ?? "")
        ? readAnyway(text?.toLowerCase() === "true", "must be true or false, without quotes.")
        : fail("must be true or false.");
    case "int-or-string":
      if (typeof value === "string" || Number.isSafeInteger(unquoted)) return unquoted ?? value;
      return fail("must be a whole number or text.");
    case "quantity": {
      const amount = typeof unquoted === "number" ? String(unquoted) : (text ?? "");
      if (parseQuantity(amount)) return amount;
      return fail(`is ${text === undefined ? "" : `"${text}", `}not a quantity. Write it like 500m, 0.5, 512Mi or 2G.`);
    }
  }
  if (text === undefined) return fail("must be text.");
  const choices = type.split("|").filter(Boolean);
  if (type.includes("|") && text !== "" && !choices.includes(text)) {
    faults.push(unknownField(path, `is "${text}", and must be one of ${choices.join(", ")}.`));
  } else if (unquoted !== undefined) {
    faults.push(refused(path, `must be text, but YAML reads it as a ${typeof unquoted}. Put it in quotes.`));
  }
  return text;
}
