import * as z from "zod";
import { isDefined } from "../../collections.ts";
import type { Report } from "../event.ts";
import { Phase } from "../model.ts";
import { cleanMessage, withoutCredentials } from "../redact.ts";
import { listOfAtMost, Message, maybe, Name, Text, Timestamp } from "./wire.ts";

/** Our own body, for any CI. Strict, because a misspelt field would otherwise be lost without a word. */
export const GenericEvent = z.strictObject({
  id: z
    .union([Name, z.int()], "must be the id of the run, as text or a whole number")
    .describe("The same in every event of one deployment."),
  application: Name,
  phase: Phase.exclude(["superseded"]),
  cluster: Text.describe("A cluster's name or alias."),
  namespace: Text,
  revision: Text,
  revisions: listOfAtMost(100, z.string().max(2048)),
  repository: Text,
  at: Timestamp.describe("When it entered this phase. The time of arrival by default."),
  startedAt: Timestamp,
  actor: Text,
  message: Message,
  url: maybe(z.url({ protocol: /^https?$/, error: "must be an http or https URL" }).max(2048)),
});

export const GenericBody = GenericEvent.transform((event): Report[] => [
  {
    source: "generic",
    ref: { group: "", kind: "Pipeline", namespace: event.namespace, name: event.application },
    destination: event.cluster ? { name: withoutCredentials(event.cluster) } : undefined,
    operation: String(event.id),
    phase: event.phase,
    at: event.at,
    startedAt: event.startedAt,
    revisions: [event.revision, ...event.revisions].filter(isDefined),
    repositories: event.repository ? [withoutCredentials(event.repository)] : undefined,
    actor: event.actor,
    message: cleanMessage(event.message),
    // The query stays, because some CI systems name the run there.
    url: event.url?.replace(/\/\/[^/]*@/, "//"),
  },
]);
