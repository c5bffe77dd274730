import * as z from "zod";
import { parseJson } from "../lib/json.ts";
import { Time } from "../lib/time.ts";
import { readYaml, YamlError } from "../lib/yaml.ts";

export const AuditEntry = z
  .object({
    id: z.number(),
    at: Time,
    actor: z.string(),
    method: z.string(),
    path: z.string(),
    status: z.number().describe("The HTTP status of the answer, or 0 if there was none."),
    outcome: z.enum(["done", "refused", "unknown"]).describe("`unknown`: the write may or may not have happened."),
    subject: z.string().optional().describe("The title or name of what was written."),
    error: z.string().optional().describe("What the caller was told, if it did not succeed."),
  })
  .meta({ id: "AuditEntry" });
export type AuditEntry = z.infer<typeof AuditEntry>;

/** A 5xx does not prove that nothing was written: Paralus or storage may have acted and then failed to answer. */
export function outcomeOfStatus(status: number): AuditEntry["outcome"] {
  if (status === 0 || status >= 500) return "unknown";
  return status < 400 ? "done" : "refused";
}

const name = z.string().optional().catch(undefined);
const Named = z.object({ title: name, name, metadata: z.object({ name }).optional().catch(undefined) });

/** Enough for any Paralus manifest, and little work for a caller whose request is refused. */
const YAML_LIMITS = { unquoted: (text: string) => text, maxTokens: 10_000, maxValues: 10_000 };

/** The title or name in a request's or an answer's body. The audit list keeps nothing else of a body. */
export function auditSubject(body: Uint8Array): string | undefined {
  const named = Named.safeParse(parseJson(new TextDecoder().decode(body)) ?? firstDocument(body)).data;
  return named?.title ?? named?.metadata?.name ?? named?.name;
}

function firstDocument(body: Uint8Array): unknown {
  try {
    return readYaml(body, YAML_LIMITS).next().value?.value;
  } catch (error) {
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}
