import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { BrowserContextOptions } from "playwright-core";
import { expect } from "vitest";
import { DIRECT_SITES } from "../../cli/demo/world/sites.ts";
import { launchBrowser, openTab, signIn } from "./browser.ts";
import { clientOf, eventually } from "./fleetlamp.ts";
import { startCommand } from "./process.ts";

/** `fleetlamp demo` as built, once it has read its clusters, and a browser to visit it with. */
export async function startDemoInBrowser() {
  const cwd = await mkdtemp(join(tmpdir(), "fleetlamp-browser-"));
  const [demo, browser] = await Promise.all([startCommand(["demo"], { cwd }), launchBrowser()]);
  const visitor = (options?: BrowserContextOptions) => openTab(browser, demo.url, options);
  const client = clientOf(demo.url, demo.token);
  await eventually(async () => {
    const read = (await client.get("/api/clusters")).items.filter(({ source, nodes }) => source === "direct" && nodes);
    expect(read).toHaveLength(DIRECT_SITES.length);
  });
  return {
    ...client,
    token: demo.token,
    visitor,
    /** The first public component, once it has been observed. */
    firstComponent: () =>
      eventually(async () => {
        const [first] = (await client.visit("/api/status")).components;
        if (first.status === "unknown") throw new Error(`${first.name} is still unknown`);
        return first;
      }),
    async operator(options?: BrowserContextOptions) {
      const page = await visitor(options);
      await signIn(page, demo.token);
      return page;
    },
    /** An open tab keeps polling, which slows the tests that follow. */
    closeTabs: () => Promise.all(browser.contexts().map((context) => context.close())),
    async close() {
      await Promise.all([browser.close(), demo.stop()]);
      await rm(cwd, { recursive: true, force: true });
    },
  };
}
