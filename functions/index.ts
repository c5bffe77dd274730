import * as z from "zod";
import { plainMessage } from "../shared/lib/validation.ts";
import { NUMEROUS_KINDS } from "../shared/resources/registry.ts";
import { app } from "./app.ts";
import { configOf, type Env } from "./env.ts";
import { journalOf, subscribersOf } from "./objects.ts";

export { Collector } from "./collector/collector.ts";
export { Journal } from "./journal/journal.ts";
export { Prober } from "./prober/prober.ts";
export { Subscribers } from "./subscribers/subscribers.ts";

z.config({ customError: plainMessage });

// A Worker may generate code only while it starts, and Cloudflare gives it one second for all of its start-up.
for (const kind of NUMEROUS_KINDS) kind.compile();

export default {
  fetch: app.fetch,
  async scheduled(_event, env) {
    await Promise.all([journalOf(env).ensureRunning(), configOf(env).email && subscribersOf(env).ensureRunning()]);
  },
} satisfies ExportedHandler<Env>;
