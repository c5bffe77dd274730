import type { Context } from "hono";
import type { Env } from "../env.ts";
import { logError } from "../log.ts";
import { journalOf } from "../objects.ts";

/** On a write's answer, the number of the first public model that shows it. On a public answer, its model's number. */
export const MODEL_HEADER = "Fleetlamp-Model";

let newestWritten = 0;

/** This isolate serves no older model while the Journal answers, so that a writer reads its own write. */
export const newestWrittenModel = (): number => newestWritten;

/** Called after a write. Has the Journal publish what changed now, rather than within a second. */
export async function publishWrite(c: Pick<Context<{ Bindings: Env }>, "env" | "header">): Promise<void> {
  try {
    const number = await journalOf(c.env).publish();
    newestWritten = Math.max(newestWritten, number);
    c.header(MODEL_HEADER, String(number));
  } catch (error) {
    // The write is stored and will be published, so the caller must not be told to repeat it.
    logError("publish_failed", error);
  }
}
