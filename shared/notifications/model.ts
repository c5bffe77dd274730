import * as z from "zod";
import { Time } from "../lib/time.ts";
import type { Notice } from "./notice.ts";

/** What waits in the outbox: a notice, or a test that an operator asked for. */
export type Sendable = Notice | { type: "test" };

/** One message for one receiver. `id` and `at` stay the same through every retry. */
export interface QueuedMessage {
  id: string;
  at: number;
  notice: Sendable;
}

export const ReceiverReport = z
  .object({
    name: z.string().describe("Its place in the config, like notify[0]. Its URL is a secret."),
    type: z.string(),
    audience: z.string(),
    waiting: z.number(),
    next: z.array(z.object({ id: z.string(), type: z.string(), at: Time })).describe("The first 20 that wait."),
    nextAttemptAt: Time.optional(),
    failures: z.number().describe("Failed attempts since the last delivery."),
    dropped: z.number().describe("Messages that expired, or that the receiver kept rejecting."),
    lastDeliveredAt: Time.optional(),
    lastError: z.object({ at: Time, message: z.string() }).optional(),
  })
  .meta({ id: "Receiver" });
export type ReceiverReport = z.infer<typeof ReceiverReport>;
