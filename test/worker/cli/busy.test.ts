import { once } from "node:events";
import { request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { listenOnLoopback } from "../../../cli/demo/loopback.ts";
import { startCommand } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

const scratch = scratchFolder();
const SECRET = "secret-of-the-pipeline";
/** Enough that a connection is waiting whenever workerd accepts one. */
const SENDERS = 200;
const MOST_WEBHOOKS = 30_000;
const CHECKS = 5;

test("checks go on while webhooks arrive faster than workerd answers them", async () => {
  let checks = 0;
  const service = await listenOnLoopback((_, response) => response.end(String(checks++)));
  onTestFinished(service.stop);
  scratch.write("fleetlamp.yaml", {
    refresh: "1s",
    components: [{ name: "shop", targets: [{ http: service.url }] }],
    webhooks: [{ name: "ci", type: "generic", secret: SECRET }],
  });
  const serve = await startCommand(["serve"], { cwd: scratch.path });
  onTestFinished(serve.kill);

  // Not `fetch`, which takes so long to send a request that workerd would keep up.
  async function post(id) {
    const sent = request(`${serve.url}/hooks/ci`, { method: "POST", headers: { Authorization: `Bearer ${SECRET}` } });
    const [response] = await once(sent.end(JSON.stringify({ id, application: "shop", phase: "running" })), "response");
    return response.resume().statusCode;
  }

  const statuses = new Set();
  const wanted = checks + CHECKS;
  let posted = 0;
  async function sender() {
    while (checks < wanted && posted < MOST_WEBHOOKS) statuses.add(await post(posted++));
  }
  await Promise.all(Array.from({ length: SENDERS }, sender));

  expect(posted, "webhooks that were sent before the checks had run").toBeLessThan(MOST_WEBHOOKS);
  expect(statuses).toEqual(new Set([200]));
});
