import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { KEEPALIVE } from "../../shared/connections/agent-protocol.ts";
import { startAgent } from "../support/agent.ts";
import { eventually, runtimeOptions, startFleetlamp } from "../support/fleetlamp.ts";
import { workerOptions } from "../support/runtime.ts";

/** The built Worker, with a route that says how often a Collector has been woken. */
const COUNTING = `
import worker, { Collector as Base } from "./index.js";
export * from "./index.js";
export class Collector extends Base {
  constructor(ctx, env) {
    super(ctx, env);
    ctx.storage.kv.put("wakes", (ctx.storage.kv.get("wakes") ?? 0) + 1);
  }
  wakes() {
    return this.ctx.storage.kv.get("wakes");
  }
}
export default {
  ...worker,
  fetch: async (request, env, ctx) =>
    request.url.endsWith("/wakes")
      ? Response.json(await env.COLLECTOR.getByName("idle").wakes())
      : worker.fetch(request, env, ctx),
};`;

// Cloudflare bills a Collector for as long as it is in memory.
test("an idle agent lets its Collector hibernate, and its pings keep the socket in use", {
  timeout: 240_000,
}, async () => {
  const options = { config: { refresh: "1h", clusters: [{ name: "idle", agent: "idle-agent-secret" }] } };
  const worker = await workerOptions(runtimeOptions(options));
  const modules = [{ type: "ESModule", path: "/counting.js", contents: COUNTING }, ...worker.modules];
  const [lamp, api] = await Promise.all([startFleetlamp(options, { ...worker, modules }), startFakeCluster()]);
  onTestFinished(() => Promise.all([lamp.close(), api.close()]));
  const agent = startAgent(lamp.url, api, { name: "idle", secret: "idle-agent-secret" });
  await eventually(async () => expect((await lamp.get("/api/clusters/idle")).connection).toBe("connected"));
  const before = await lamp.get("/wakes");

  // Longer than a socket may be silent. workerd puts an object to sleep after ten idle seconds.
  await sleep(3.75 * KEEPALIVE.interval);
  expect(await lamp.refresh("idle")).toMatchObject({ connection: "connected", agents: [{}] });
  expect(await lamp.get("/wakes")).toBe(before + 1);
  expect(agent.lines).toEqual([{ level: "info", event: "connected" }]);
});
