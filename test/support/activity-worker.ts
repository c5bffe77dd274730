import { DurableObject } from "cloudflare:workers";
import { ACTIVITY_SCHEMA, ActivityStore } from "../../functions/collector/activity-store.ts";
import { migrate } from "../../functions/migrate.ts";

/** The real activity log on real storage. Each request appends at the time given, and counts the rows written. */
export class Host extends DurableObject {
  constructor(ctx, env) {
    super(ctx, env);
    migrate(ctx.storage, [ACTIVITY_SCHEMA.trim()]);
  }

  async fetch(request) {
    const { keys, interrupted, now } = await request.json();
    const cursors = [];
    const exec = (...query) => cursors[cursors.push(this.ctx.storage.sql.exec(...query)) - 1];
    const store = new ActivityStore({ exec });
    store.append(
      keys.map((key) => ({ key })),
      interrupted,
      now,
    );
    return Response.json({
      written: cursors.reduce((sum, { rowsWritten }) => sum + rowsWritten, 0),
      ...store.read(now),
    });
  }
}

export default { fetch: (request, env) => env.HOST.getByName(new URL(request.url).pathname).fetch(request) };
