import * as z from "zod";
import { describeIssues, invalidRequest } from "../../lib/errors.ts";
import { parseTime } from "../../lib/time.ts";
import type { Kind, ResourceRecord } from "../../resources/kind.ts";
import { Instant } from "../event.ts";

/** Go writes the year 1 for a time that is absent. */
export function timeOf(text: string | undefined | null): number | undefined {
  return Instant.safeParse(parseTime(text)).data;
}

export const Name = z.string().min(1).max(253);

export const Timestamp = z.iso.datetime({
  offset: true,
  error: "must be an RFC 3339 time, like 2027-01-09T14:30:00Z",
});

export const nonEmpty = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

export function parse<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (!result.success) throw invalidRequest(describeIssues(result.error));
  return result.data;
}

/** Reads a webhook's object exactly as a polled one is read, and names the field if that fails. */
export function objectReader<R extends ResourceRecord>(kind: Kind<R>, wire: z.ZodType) {
  const envelope = z.compile(z.object({ kind: z.literal(kind.kind).nullish(), metadata: z.object({ name: Name }) }));
  return (body: unknown): R => {
    parse(envelope, body);
    const record = unlessTooDeep(() => kind.read(body));
    if (record) return record;
    // A template prints null for a field that is missing, which is no fault.
    const issues = wire.safeParse(body, { reportInput: true }).error?.issues.filter(({ input }) => input !== null);
    throw invalidRequest(describeIssues(new z.ZodError(issues ?? [])) || `This is not a valid ${kind.kind}.`);
  };
}

function unlessTooDeep<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
