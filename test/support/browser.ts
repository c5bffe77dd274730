import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { findProgram } from "./programs.ts";

const WIDE = { width: 1280, height: 800 };
export const PHONE = { width: 360, height: 740 };

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: findProgram("chromium"),
    args: [
      "--disable-background-networking",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ],
  });
}

const logged = new WeakMap<Page, string[]>();

/** A tab in a profile of its own. Paths given to `goto` are relative to `baseURL`. */
export async function openTab(browser: Browser, baseURL: string, options: BrowserContextOptions = {}): Promise<Page> {
  const context = await browser.newContext({ baseURL, viewport: WIDE, locale: "en-GB", timezoneId: "UTC", ...options });
  const page = await context.newPage();
  const errors: string[] = [];
  logged.set(page, errors);
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => errors.push(`uncaught: ${error.message}`));
  page.on("console", (message) => {
    if (message.type() === "error") errors.push(`console: ${message.text()} ${message.location().url}`);
  });
  page.on("request", (request) => {
    if (!request.url().startsWith("data:") && new URL(request.url()).origin !== new URL(baseURL).origin) {
      errors.push(`third party: ${request.url()}`);
    }
  });
  return page;
}

/** Waits until the page has its heading and nothing is loading. */
export async function settled(page: Page) {
  await page.locator("body:has(h1):not(:has([aria-busy=true]))").waitFor();
}

export async function signIn(page: Page, token: string) {
  await page.goto(`/ops/#token=${encodeURIComponent(token)}`);
  await page.getByRole("heading", { name: "Fleet", exact: true }).waitFor();
}

async function seriousFindings(page: Page): Promise<string[]> {
  await page.evaluate(axe.source);
  // Without preloading, axe fetches no style sheet of its own accord.
  const { violations } = await page.evaluate<axe.AxeResults>(
    "axe.run({ preload: false, resultTypes: ['violations'] })",
  );
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`);
}

/**
 * What is wrong with the page as it stands: errors logged since the last call, sideways scroll, and serious
 * accessibility findings. It looks on a phone in the dark theme, then on a wide screen in the light one.
 */
export async function faultsOf(page: Page): Promise<string[]> {
  const faults: string[] = [];
  await settled(page);
  for (const [viewport, colorScheme] of [
    [PHONE, "dark"],
    [WIDE, "light"],
  ] as const) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    const overflow = await page.evaluate<number>(
      "Math.max(...[...document.querySelectorAll('html, dialog[open]')].map((box) => box.scrollWidth - box.clientWidth))",
    );
    if (overflow > 0) faults.push(`scrolls sideways by ${overflow} px at ${viewport.width} px`);
    faults.push(...(await seriousFindings(page)).map((finding) => `${colorScheme}: ${finding}`));
  }
  return [...(logged.get(page)?.splice(0) ?? []), ...faults];
}
