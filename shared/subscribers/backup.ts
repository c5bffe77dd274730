import * as z from "zod";
import { EmailAddress } from "../lib/email-address.ts";
import { parseJson } from "../lib/json.ts";
import { SubscriberState } from "./model.ts";

const ComponentList = z
  .string()
  .refine((text) => z.array(z.string()).safeParse(parseJson(text)).success, "is not a list.");

/** The Subscribers object's tables that a backup holds, each with what an imported row must be. */
export const SUBSCRIBERS_BACKUP = {
  subscribers: z.object({
    id: z.string().regex(/^\w+$/),
    email: EmailAddress,
    token: z.string().regex(/^\w{32,}$/),
    components: ComponentList,
    language: z.string().nullable(),
    state: SubscriberState.exclude(["unconfirmed"]),
    reason: z.string().nullable(),
    created: z.int().min(0).max(8e15),
  }),
  unsubscribed: z.object({ hash: z.string() }),
};

export const isSubscribersTable = (table: string): table is keyof typeof SUBSCRIBERS_BACKUP =>
  Object.hasOwn(SUBSCRIBERS_BACKUP, table);
