/** The parts of OpenAPI 3.1 that the reference shows. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  description?: string;
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
}

export interface ApiMessage {
  description?: string;
  content?: Record<string, { schema?: Schema }>;
}

export interface ApiOperation {
  tags?: string[];
  summary?: string;
  description?: string;
  security?: Record<string, string[]>[];
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema?: Schema }[];
  requestBody?: ApiMessage;
  responses?: Record<string, ApiMessage>;
}

export interface OpenApi {
  paths: Record<string, Record<string, ApiOperation>>;
  components?: { schemas?: Record<string, Schema> };
}

export type Route = ApiOperation & { method: string; path: string };

export const routesOf = ({ paths }: OpenApi): Route[] =>
  Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );

const nameOf = (reference: string) => reference.slice(reference.lastIndexOf("/") + 1);

const resolve = (api: OpenApi, schema: Schema): Schema =>
  schema.$ref ? (api.components?.schemas?.[nameOf(schema.$ref)] ?? {}) : schema;

const valuesOf = ({ additionalProperties }: Schema) =>
  typeof additionalProperties === "object" ? additionalProperties : undefined;

/** A type in a few words, as in `list of Incident` or `"daily" | "weekly"`. */
export function typeOf(api: OpenApi, schema: Schema): string {
  const literals = resolve(api, schema).enum ?? (schema.const === undefined ? undefined : [schema.const]);
  const choices = schema.anyOf ?? schema.oneOf;
  const values = schema.properties ? undefined : valuesOf(schema);
  if (literals) return literals.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.$ref) return nameOf(schema.$ref);
  if (choices) return [...new Set(choices.map((choice) => typeOf(api, choice)))].join(" | ");
  if (schema.allOf) return typeOf(api, schema.allOf[0] ?? {});
  if (schema.items) return `list of ${typeOf(api, schema.items)}`;
  if (values) return `map of ${typeOf(api, values)}`;
  return schema.format ?? [schema.type ?? "any"].flat().join(" | ");
}

export interface SchemaField {
  name: string;
  required: boolean;
  schema: Schema;
}

/** The fields one level down: of the object itself, of a list's items, or of every branch of a union. */
export function fieldsOf(api: OpenApi, given: Schema, seen: Schema[] = []): SchemaField[] {
  const schema = resolve(api, given);
  if (seen.includes(schema)) return [];
  const own = Object.entries(schema.properties ?? {}).map(([name, field]) => ({
    name,
    required: schema.required?.includes(name) ?? false,
    schema: field,
  }));
  const inner = [schema.items, valuesOf(schema), schema.allOf, schema.anyOf, schema.oneOf].flat();
  const all = [...own, ...inner.flatMap((part) => (part ? fieldsOf(api, part, [...seen, schema]) : []))];
  return [...new Map(all.map((field) => [field.name, field])).values()];
}
