import { EXAMPLE_BODIES } from "./example-bodies.ts";
import type { Route } from "./openapi.ts";

export const needsToken = ({ security = [] }: Route): boolean => security.length > 0;

/** Query parameters that are optional only in rare cases, such as an object that has no namespace. */
const USUALLY_NEEDED: Record<string, string[]> = { "GET /api/clusters/{cluster}/topology": ["namespace"] };

const variableFor = (name: string) => `$${name.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toUpperCase()}`;

/** A command for a POSIX shell. What only the reader knows, such as an id or a secret, is a shell variable. */
export function curlExample(route: Route, origin: string): string {
  const name = `${route.method} ${route.path}`;
  const query = (route.parameters ?? [])
    .filter((each) => each.in === "query" && (each.required || USUALLY_NEEDED[name]?.includes(each.name)))
    .map((each) => `${each.name}=${each.schema?.enum?.[0] ?? variableFor(each.name)}`)
    .join("&");
  const path = route.path.replace(/\{(\w+)\}/g, (_, name: string) => variableFor(name));
  const secret = route.security?.some((way) => way.webhookSecret) ? "$WEBHOOK_SECRET" : "$TOKEN";
  const [type] = Object.keys(route.requestBody?.content ?? {});
  const body = EXAMPLE_BODIES[name];
  return [
    `curl${route.method === "GET" ? "" : ` -X ${route.method}`} "${origin}${path}${query && `?${query}`}"`,
    ...(needsToken(route) ? [`-H "Authorization: Bearer ${secret}"`] : []),
    ...(type ? [`-H "Content-Type: ${type}"`, `--data-binary ${bodyArgument(body)}`] : []),
  ].join(" \\\n  ");
}

/** Quoted so that the shell leaves it alone, except for a value that is a variable, such as `$COMPONENT`. */
function bodyArgument(example: unknown): string {
  if (example === undefined) return '"@$FILE"';
  const text = JSON.stringify(example);
  return `'${text.replaceAll("'", "'\\''").replace(/\$[A-Z_]+/g, (variable) => `'"${variable}"'`)}'`;
}
