import { setTimeout as sleep } from "node:timers/promises";
import { Miniflare } from "miniflare";
import { expect, onTestFinished, test } from "vitest";
import { startFront } from "../../../cli/serve/front.ts";
import { clientOf } from "../../support/fleetlamp.ts";

/** Longer than the five seconds after which workerd closes a connection that it takes for idle. */
const STALL = 5500;

const script = `export default {
  async fetch(request) {
    if (request.url.endsWith("/stall")) for (const end = Date.now() + ${STALL}; Date.now() < end; );
    else await scheduler.wait(100);
    return new Response(await request.text());
  },
};`;

test("requests that arrive while long work holds up workerd are answered after it", async () => {
  const runtime = new Miniflare({ host: "127.0.0.1", port: 0, cf: false, modules: true, script });
  onTestFinished(() => runtime.dispose());
  const front = await startFront({ url: await runtime.ready }, "127.0.0.1", 0);
  onTestFinished(front.close);
  const { request } = clientOf(`http://127.0.0.1:${front.port}`);
  const post = (path) => request("POST", path, { body: path });

  // These would leave idle connections for the later requests to reuse.
  await Promise.all(["/a", "/b", "/c"].map(post));
  const stalled = post("/stall");
  await sleep(300);
  const answers = await Promise.all([stalled, post("/d"), post("/e")]);

  expect(answers.map(({ status, text }) => `${status} ${text}`)).toEqual(["200 /stall", "200 /d", "200 /e"]);
});
