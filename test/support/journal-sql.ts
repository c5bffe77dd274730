import { runtimeOptions, startFleetlamp } from "./fleetlamp.ts";
import { workerOptions } from "./runtime.ts";

const MAIN = `
  import { Journal as Built } from "./index.js";
  export { Collector, Subscribers, default } from "./index.js";
  export class Journal extends Built {
    async fetch(request) {
      return Response.json(this.ctx.storage.sql.exec(await request.text()).toArray());
    }
  }`;

/** The built Worker, with a way into the Journal's database: to see what is stored, or to make storage fail. */
export async function startWithJournalSql(options) {
  const worker = await workerOptions(runtimeOptions(options));
  const modules = [{ type: "ESModule", path: "/main.js", contents: MAIN }, ...worker.modules];
  const lamp = await startFleetlamp(options, { ...worker, modules });
  const namespace = await lamp.miniflare.getDurableObjectNamespace("JOURNAL");
  async function sql(body) {
    const journal = namespace.get(namespace.idFromName("journal"));
    return (await journal.fetch("http://journal/", { method: "POST", body })).json();
  }
  return { ...lamp, sql };
}
