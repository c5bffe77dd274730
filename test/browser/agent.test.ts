import { expect, onTestFinished, test } from "vitest";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeNode } from "../../cli/demo/objects.ts";
import { startAgent } from "../support/agent.ts";
import { faultsOf, launchBrowser, openTab, signIn } from "../support/browser.ts";
import { eventually, READ_TOKEN, startFleetlamp } from "../support/fleetlamp.ts";

test("a cluster's page says how to install its agent, then that it is read through it, then that it has gone", async () => {
  const [name, secret] = ["Ann's <plant>", "plant-agent-secret"];
  const config = { refresh: "1h", clusters: [{ name, agent: secret }] };
  const [api, lamp, browser] = await Promise.all([startFakeCluster(), startFleetlamp({ config }), launchBrowser()]);
  onTestFinished(() => Promise.all([browser.close(), lamp.close(), api.close()]));
  api.apply(makeNode("a"));
  const page = await openTab(browser, lamp.url);
  await signIn(page, READ_TOKEN);
  async function shows(isReady, text) {
    await eventually(async () => expect((await lamp.get("/api/clusters")).items[0]).toMatchObject(isReady));
    await page.goto(`/ops/cluster?${new URLSearchParams({ name })}`);
    await page.getByText(text).first().waitFor();
    expect(await faultsOf(page)).toEqual([]);
  }

  await shows(
    { connection: "unreachable" },
    `fleetlamp manifest agent --cluster 'Ann'\\''s <plant>' --url ${lamp.url}`,
  );
  const agent = startAgent(lamp.url, api, { name, secret });
  await shows({ connection: "connected" }, /through an agent \(v\d/);
  await agent.stop();
  await shows({ connection: "unreachable" }, "No agent is connected");
});
