import { DurableObject } from "cloudflare:workers";
import { OUTBOX_SCHEMA, Outbox } from "../../functions/journal/notifications/outbox.ts";
import { migrate } from "../../functions/migrate.ts";

/** The real outbox on real storage, with no alarm: each request names a method, and passes the time in. */
export class Host extends DurableObject {
  constructor(ctx, env) {
    super(ctx, env);
    migrate(ctx.storage, [OUTBOX_SCHEMA.trim()]);
  }

  async fetch(request) {
    const { config, method, args } = await request.json();
    const { sql, kv } = this.ctx.storage;
    const wakes = [];
    const outbox = new Outbox({ config, sql, kv, changed() {}, wakeBy: async (time) => wakes.push(time) });
    await outbox[method](...args);
    const stored = [...sql.exec("SELECT * FROM outbox"), ...kv.list({ prefix: "receiver:" })];
    return Response.json({ receivers: outbox.report(), wakes, stored });
  }
}

export default { fetch: (request, env) => env.HOST.getByName(new URL(request.url).pathname).fetch(request) };
