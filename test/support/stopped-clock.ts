import { runtimeOptions, startFleetlamp } from "./fleetlamp.ts";
import { workerOptions } from "./runtime.ts";

/** Far enough ahead that no alarm fires by itself. */
export const CLOCK_START = Date.parse("2090-03-01T00:00Z");

const mainModule = (start) => `
  import worker, { Journal as Built } from "./index.js";
  export { Collector, Subscribers } from "./index.js";
  let now = ${start};
  Date.now = () => now;
  export class Journal extends Built {
    restart() {
      this.ctx.abort();
    }
  }
  export default {
    ...worker,
    async fetch(request, env, ctx) {
      const { pathname, searchParams } = new URL(request.url);
      if (pathname === "/__clock") now = Number(searchParams.get("now"));
      else if (pathname === "/__restart") await env.JOURNAL.getByName("journal").restart().catch(() => {});
      else return worker.fetch(request, env, ctx);
      return new Response();
    },
  };`;

/** The built Worker with a clock that stands still until the test sets it, so that every stored time is exact. */
export async function startWithStoppedClock({ now = CLOCK_START, ...options }) {
  const worker = await workerOptions(runtimeOptions(options));
  const modules = [{ type: "ESModule", path: "/main.js", contents: mainModule(now) }, ...worker.modules];
  const lamp = await startFleetlamp(options, { ...worker, modules });
  return {
    ...lamp,
    setClock: (time) => lamp.post(`/__clock?now=${time}`),
    /** The Journal loses its memory, and keeps what it has stored. */
    restartJournal: () => lamp.post("/__restart"),
    /** A public route. Answers are otherwise reused for a second, which on this clock never passes. */
    current: (path) => lamp.call("GET", path, undefined, { headers: { "Cache-Control": "no-cache" } }),
  };
}
