import { compareRates } from "./load.ts";
import { startWorkerd, UNUSED_OBJECTS, using } from "./workerd.ts";

const SECRET = "a-secret-for-the-benchmark";

const BARE_INSERT = `
  import { DurableObject } from "cloudflare:workers";
  ${UNUSED_OBJECTS}
  export class Journal extends DurableObject {
    constructor(ctx, env) {
      super(ctx, env);
      ctx.storage.sql.exec("CREATE TABLE IF NOT EXISTS events (body TEXT)");
    }
    insert(body) {
      this.ctx.storage.sql.exec("INSERT INTO events VALUES (?)", body);
    }
  }
  export default {
    async fetch(request, env) {
      await env.JOURNAL.getByName("journal").insert(await request.text());
      return new Response("{}");
    },
  };`;

/** Every event is new, and they are spread over 200 applications. */
export function webhooks() {
  let id = 0;
  const body = () =>
    JSON.stringify({
      id: ++id,
      application: `service-${id % 200}`,
      phase: "succeeded",
      revision: id.toString(16).padStart(40, "0"),
      repository: "https://git.example.com/shop/services.git",
      url: `https://ci.example.com/runs/${id}`,
      actor: "release-bot",
      message: "Deployed by the release pipeline",
    });
  const headers = { Authorization: `Bearer ${SECRET}`, "Content-Type": "application/json" };
  const traffic = { method: "POST", path: "/hooks/ci", headers, body, connections: 50 };
  const config = { webhooks: [{ name: "ci", type: "generic", secret: SECRET }] };
  return using(startWorkerd({ config }), (ours) =>
    using(startWorkerd({ script: BARE_INSERT }), (bare) =>
      compareRates("Webhooks, 50 at a time", { ours, bare, least: 0.6, ...traffic }),
    ),
  );
}
