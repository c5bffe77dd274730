import type { Locator, Page } from "playwright-core";
import { settled } from "./browser.ts";

/** The page's first line. */
export const answerOf = (page: Page): Promise<string> => page.locator("h1 + p").innerText();

export async function tabTo(page: Page, target: Locator) {
  await target.waitFor();
  for (let count = 0; !(await target.evaluate((node) => node.matches(":focus"))); count++) {
    if (count === 100) throw new Error(`The Tab key never reached ${target}`);
    await page.keyboard.press("Tab");
  }
}

/** Uses a link or a button with the keyboard alone. */
export async function follow(page: Page, target: Locator) {
  await tabTo(page, target);
  await page.keyboard.press("Enter");
}

/** The text of each row that is drawn. */
export async function rowsOf(page: Page, table: string): Promise<string[]> {
  const rows = page.locator(`table[aria-label="${table}"] tbody tr[aria-rowindex]`);
  await rows.first().waitFor();
  await settled(page);
  return rows.allInnerTexts();
}
