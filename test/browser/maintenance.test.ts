import { afterAll, beforeAll, expect, test } from "vitest";
import { toLocalInput } from "../../site/ops/kit/local-time.ts";
import { faultsOf, PHONE } from "../support/browser.ts";
import { startDemoInBrowser } from "../support/browser-demo.ts";

let demo;
beforeAll(async () => {
  demo = await startDemoInBrowser();
});
afterAll(() => demo?.close());

const press = (within, name) => within.getByRole("button", { name, exact: true }).tap();
const rowOn = (page) => page.getByRole("listitem").filter({ has: page.locator("b", { hasText: "New disks" }) });
const closed = (page) => page.getByRole("dialog").waitFor({ state: "hidden" });

test("two operators on phones run a window from start to end, and neither undoes the other", async () => {
  const phone = (timezoneId) => ({ timezoneId, viewport: PHONE, hasTouch: true });
  const [asha, ben] = [await demo.operator(phone("Asia/Kolkata")), await demo.operator(phone("America/New_York"))];
  const visitor = await demo.visitor(phone("UTC"));
  const component = await demo.firstComponent();
  const stored = async () =>
    (await demo.get("/api/maintenance")).items.find(({ title }) => title.includes("New disks"));

  await asha.goto("/ops/maintenance");
  await press(asha, "Schedule maintenance");
  await asha.getByLabel("Title").fill("New disks");
  await asha.getByRole("checkbox", { name: component.name, exact: true }).check();
  await asha.getByLabel("Starts", { exact: true }).fill(toLocalInput(Date.now(), "Asia/Kolkata"));
  await asha.getByRole("radio", { name: "Weekly" }).check();
  await press(asha, "Schedule");
  await rowOn(asha).getByText("In progress").waitFor();
  await ben.goto("/ops/maintenance");
  expect(await rowOn(ben).innerText()).toMatch(/GMT\+5:30 · Weekly, on Asia\/Kolkata time\s+Your time: /);

  await press(rowOn(ben), "Edit");
  await ben.getByLabel("Title").fill("New disks, part 1");
  await press(rowOn(asha), "Edit");
  await asha.getByLabel("Duration").fill("2h");
  await press(asha, "Save");
  await closed(asha);
  await press(ben, "Save");
  await ben.getByText("This was changed while you were writing.").waitFor();
  await press(ben, "Save");
  await closed(ben);
  expect(await stored()).toMatchObject({ title: "New disks, part 1", duration: "2h" });

  await press(rowOn(ben), "Post update");
  await ben.getByLabel("Message").fill("Two of four disks are in.");
  await press(ben, "Post");
  await closed(ben);
  await visitor.goto("/");
  await visitor.locator("#running").getByText("Two of four disks are in.").waitFor();

  await press(rowOn(ben), "Post update");
  await ben.getByLabel("Message").fill("Three of four.");
  await asha.reload();
  await press(rowOn(asha), "End now");
  await press(asha, "End it");
  await rowOn(asha).getByText("Scheduled", { exact: true }).waitFor();
  await press(ben, "Post");
  await ben.getByRole("alert").waitFor();
  await press(ben, "Post");
  await ben.getByText("That occurrence has already ended.").waitFor();
  expect(await ben.locator("dialog:modal textarea").inputValue()).toBe("Three of four.");

  const { upcoming } = await stored();
  await press(rowOn(asha), "Skip one");
  await press(asha, "Skip it");
  await rowOn(asha).getByText("Skipped:").waitFor();
  expect((await stored()).next.start).toBe(upcoming[1].start);
  await press(rowOn(asha), "Undo a skip");
  await press(asha, "Bring it back");
  await rowOn(asha).getByText("Skipped:").waitFor({ state: "detached" });

  await press(rowOn(asha), "Remove");
  await press(asha, "Remove it");
  await rowOn(asha).waitFor({ state: "detached" });
  await visitor.goto("/history?show=maintenance");
  await visitor
    .locator(".window", { hasText: "New disks, part 1" })
    .getByText("The maintenance is complete.")
    .waitFor();
  expect(await faultsOf(asha)).toEqual([]);
});
