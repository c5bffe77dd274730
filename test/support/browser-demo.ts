import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { BrowserContextOptions } from "playwright-core";
import { launchBrowser, openTab, signIn } from "./browser.ts";
import { clientOf } from "./fleetlamp.ts";
import { startCommand } from "./process.ts";

/** `fleetlamp demo` as built, and a browser to visit it with. */
export async function startDemoInBrowser() {
  const cwd = await mkdtemp(join(tmpdir(), "fleetlamp-browser-"));
  const [demo, browser] = await Promise.all([startCommand(["demo"], { cwd }), launchBrowser()]);
  const visitor = (options?: BrowserContextOptions) => openTab(browser, demo.url, options);
  return {
    ...clientOf(demo.url, demo.token),
    token: demo.token,
    visitor,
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
