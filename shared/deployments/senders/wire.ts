import * as z from "zod";
import { parseTime } from "../../time.ts";

// Go writes null, "" or the year 1 for what is absent, and a template prints null for a field that is missing.

export const maybe = <Schema extends z.ZodType>(schema: Schema) =>
  schema.nullish().transform((value) => value ?? undefined);

export const Name = z.string().min(1).max(253);

export const Text = z
  .string()
  .max(2048)
  .nullish()
  .transform((value) => value || undefined);

export const Message = maybe(z.string());

export const Timestamp = z.iso
  .datetime({ offset: true, error: "must be an RFC 3339 time, like 2027-01-09T14:30:00Z" })
  .nullish()
  .transform((value) => {
    const time = parseTime(value);
    return time !== undefined && time > 0 && time < Date.UTC(9999, 0) ? time : undefined;
  });

export const listOfAtMost = <Item extends z.ZodType>(most: number, item: Item) =>
  z
    .array(item)
    .max(most)
    .nullish()
    .transform((items) => items ?? []);

export const list = <Item extends z.ZodType>(item: Item) => listOfAtMost(100_000, item);

export const Identity = z.object({ name: Name, namespace: Text, uid: Text });

export const Conditions = list(
  z.object({
    type: z.string(),
    status: Text,
    reason: Text,
    message: Message,
    lastTransitionTime: Timestamp,
    lastUpdateTime: Timestamp,
  }),
);

export const nonEmpty = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);
