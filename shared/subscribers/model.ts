import * as z from "zod";
import { PageQuery } from "../lib/paging.ts";
import { Time } from "../lib/time.ts";

export const SubscriberState = z.enum(["unconfirmed", "active", "suspended"]);
export type SubscriberState = z.infer<typeof SubscriberState>;

export const Subscriber = z
  .object({
    id: z.string(),
    email: z.string(),
    components: z.array(z.string()).describe("Component ids. Empty means all, with those that are added later."),
    confirmed: z.boolean(),
    state: SubscriberState.describe("Only active subscribers are sent updates."),
    language: z.string().optional(),
    createdAt: Time,
    reason: z.string().optional().describe("The mail server's reply that suspended the address."),
  })
  .meta({ id: "Subscriber" });
export type Subscriber = z.infer<typeof Subscriber>;

/** What a person asks to hear of, and how. */
export type Preferences = Pick<Subscriber, "components" | "language">;

export const SubscriberQuery = PageQuery.extend({ state: SubscriberState.optional() });

export const SubscriberSearch = SubscriberQuery.extend({
  search: z.string().trim().max(254).optional().describe("Any part of an address."),
}).strict();
export type SubscriberSearch = z.infer<typeof SubscriberSearch>;

export const MOST_IMPORTED = 50_000;

const ImportedSubscriber = z.object({
  email: z.string(),
  components: z.array(z.string()).max(1000).optional().describe("Ids or names of public components. All by default."),
  language: z.string().optional().describe("Like de."),
  state: z.string().optional().describe("As in an export. Only active subscribers are imported."),
});
export type ImportedSubscriber = z.infer<typeof ImportedSubscriber>;

export const SubscriberImport = z.strictObject({ subscribers: z.array(ImportedSubscriber).max(MOST_IMPORTED) });
export type SubscriberImport = z.infer<typeof SubscriberImport>;

export const SubscriberImportResult = z.object({
  added: z.number(),
  existing: z.number().describe("Addresses that were already here, and were left as they are."),
  rejected: z.array(
    z.object({ row: z.number().describe("The place in the list, or the CSV's line, from 1."), reason: z.string() }),
  ),
});
export type SubscriberImportResult = z.infer<typeof SubscriberImportResult>;

export const MailingReport = z.object({
  id: z.string(),
  type: z.string().describe("Like incident.opened."),
  title: z.string(),
  at: Time,
  sent: z.number(),
  waiting: z.number(),
  suspended: z.number().describe("Addresses that the server refused for good."),
  dropped: z.number().describe("Not sent, because it was replaced by a newer message, withdrawn or too old."),
});
export type MailingReport = z.infer<typeof MailingReport>;

export const SubscriberSummary = z
  .object({
    enabled: z.boolean().describe("Whether the config has an email section."),
    active: z.number(),
    unconfirmed: z.number(),
    suspended: z.number(),
    waiting: z.number().describe("Messages in the queue, confirmations included."),
    failures: z.number().describe("Failed attempts in a row."),
    nextAttemptAt: Time.optional(),
    lastSentAt: Time.optional(),
    lastError: z.object({ at: Time, message: z.string() }).optional(),
    mailings: z.array(MailingReport).describe("The newest 20, newest first."),
  })
  .meta({ id: "SubscriberSummary" });
export type SubscriberSummary = z.infer<typeof SubscriberSummary>;
