import { MINUTE } from "../../../shared/lib/time.ts";

/** The value of a `datetime-local` input, which is in the reader's zone. */
export function toLocalInput(at: string | number): string {
  const date = new Date(at);
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE).toISOString().slice(0, 16);
}

export const fromLocalInput = (value: string): string | undefined =>
  value ? new Date(value).toISOString() : undefined;
