import * as z from "zod";
import { Time } from "../lib/time.ts";
import type { Notice } from "./notice.ts";

/** One message for one receiver. `id` and `at` stay the same through every retry. */
export interface QueuedMessage {
  id: string;
  at: number;
  notice: Notice;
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
