import * as z from "zod";
import { ConfigFile } from "./schema.ts";

type Schema = z.core.JSONSchema.JSONSchema;

/** For editors. It describes the file as people write it: with placeholders, empty keys and numbers for text. */
export function configJsonSchema(): Schema {
  const strict = z.toJSONSchema(ConfigFile, { io: "input", target: "draft-07" });
  const placeholder: Schema = { type: "string", pattern: "\\$\\{\\w+\\}" };
  return { title: "fleetlamp.yaml", ...loosenObject(strict), definitions: { placeholder } };
}

function loosenObject(schema: Schema): Schema {
  const { properties, required = [], additionalProperties } = schema;
  if (!properties) return { ...schema, additionalProperties: anyOf(formsOf(additionalProperties)) };
  const loosened = Object.entries(properties).map(([key, setting]) => {
    const { description, default: fallback, ...rest } = isSchema(setting) ? setting : {};
    const empty: Schema[] = required.includes(key) ? [] : [{ type: "null" }];
    return [key, { description, default: fallback, ...anyOf([...formsOf(rest), ...empty]) }];
  });
  return { ...schema, properties: Object.fromEntries(loosened) };
}

function formsOf(schema: unknown): Schema[] {
  if (!isSchema(schema)) return [];
  if (schema.anyOf) return schema.anyOf.flatMap(formsOf);
  if (schema.type === "object") return [loosenObject(schema)];
  if (schema.type === "array") {
    const items = formsOf(schema.items);
    return [{ ...schema, items: anyOf(items) }, ...items.filter(({ type }) => type !== "object")];
  }
  const isFreeText = schema.type === "string" && !schema.enum && !schema.pattern;
  return isFreeText
    ? [{ type: "string" }, { type: "number" }, { type: "boolean" }]
    : [schema, { $ref: "#/definitions/placeholder" }];
}

/** The forms that are only a type become one, which editors explain better. */
function anyOf(forms: Schema[]): Schema {
  const isBare = (form: Schema) => Object.keys(form).join() === "type";
  const types = forms.filter(isBare).flatMap(({ type }) => type ?? []);
  const merged = [...forms.filter((form) => !isBare(form)), ...(types.length > 0 ? [{ type: types }] : [])];
  return merged.length === 1 && merged[0] ? merged[0] : { anyOf: merged };
}

const isSchema = (value: unknown): value is Schema => typeof value === "object" && value !== null;
