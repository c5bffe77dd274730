import * as z from "zod";
import { plainMessage } from "../shared/lib/validation.ts";
import { app } from "./app.ts";
import type { Env } from "./env.ts";
import { journalOf } from "./objects.ts";

export { Collector } from "./collector/collector.ts";
export { Journal } from "./journal/journal.ts";
export { Prober } from "./prober/prober.ts";

z.config({ customError: plainMessage });

export default {
  fetch: app.fetch,
  scheduled: (_event, env) => journalOf(env).ensureRunning(),
} satisfies ExportedHandler<Env>;
