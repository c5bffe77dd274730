// Retakes the README's pictures from the demo: npm run screenshots
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchBrowser, openTab, settled, signIn } from "../support/browser.ts";
import { startCommand } from "../support/process.ts";

const cwd = await mkdtemp(join(tmpdir(), "fleetlamp-screenshots-"));
const [demo, browser] = await Promise.all([startCommand(["demo"], { cwd }), launchBrowser()]);

try {
  const status = await openTab(browser, demo.url, { viewport: { width: 1100, height: 900 } });
  await status.goto("/");
  await status.locator("#page:not(.muted)").waitFor();
  await status.screenshot({ path: "docs/images/status.png" });

  const fleet = await openTab(browser, demo.url, { viewport: { width: 1280, height: 800 }, colorScheme: "dark" });
  await signIn(fleet, demo.token);
  await settled(fleet);
  await fleet.getByRole("link", { name: /open incident/ }).waitFor();
  await fleet.screenshot({ path: "docs/images/fleet.png" });
} finally {
  await Promise.all([browser.close(), demo.stop()]);
  await rm(cwd, { recursive: true, force: true });
}
