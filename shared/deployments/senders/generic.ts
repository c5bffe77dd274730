import * as z from "zod";
import { isObject } from "../../lib/collections.ts";
import { redactLink, redactUrl, safeMessage, safeUrl } from "../../resources/redact.ts";
import type { Report } from "../event.ts";
import { Phase } from "../model.ts";
import { Name, parse, Timestamp, timeOf } from "./wire.ts";

const Text = z.string().max(2048);

/** Our own body, for any CI. Strict, because a misspelt field would otherwise be lost without a word. */
export const GenericEvent = z
  .strictObject({
    id: z.union([Name, z.int()], "must be the id of the run, as text or a whole number"),
    attempt: z
      .union([z.int().positive(), z.string().regex(/^[1-9]\d{0,8}$/)], "must be a whole number from 1")
      .optional()
      .describe("Which attempt at the run this is. Without it, attempts are told from the order of the phases."),
    application: Name,
    phase: Phase.exclude(["superseded"]),
    cluster: Text.overwrite(redactUrl).optional(),
    namespace: Text.optional(),
    revision: Text.optional(),
    revisions: z.array(Text).max(100).optional(),
    repository: safeUrl,
    at: Timestamp.optional(),
    startedAt: Timestamp.optional(),
    committedAt: Timestamp.optional().describe("When the revision was committed, for lead time."),
    actor: Text.optional(),
    message: safeMessage,
    url: z
      .url({ protocol: /^https?$/, error: "must be an http or https URL" })
      .max(2048)
      .optional(),
  })
  .meta({ id: "GenericEvent" });

const compiled = z.compile(GenericEvent);

export function genericWebhook(body: unknown): Report[] {
  const event = parse(compiled, withoutBlanks(body));
  return [
    {
      source: "generic",
      ref: { group: "", kind: "Pipeline", namespace: event.namespace, name: event.application },
      destination: event.cluster ? { name: event.cluster } : undefined,
      operation: String(event.id),
      attempt: event.attempt === undefined ? undefined : Number(event.attempt),
      phase: event.phase,
      at: timeOf(event.at),
      startedAt: timeOf(event.startedAt),
      committedAt: timeOf(event.committedAt),
      revisions: event.revisions ?? (event.revision ? [event.revision] : []),
      repositories: event.repository ? [event.repository] : undefined,
      actor: event.actor,
      message: event.message,
      url: event.url && redactLink(event.url),
    },
  ];
}

/** An unset variable in a CI script comes out as "" or null, so both mean absent. */
const withoutBlanks = (body: unknown) =>
  isObject(body)
    ? Object.fromEntries(Object.entries(body).filter(([, value]) => value !== "" && value !== null))
    : body;
