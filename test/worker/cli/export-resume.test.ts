import { mkdtempSync, readdirSync, readFileSync, truncateSync, utimesSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { downloadTo } from "../../../cli/backup.ts";
import { listenOnLoopback } from "../../../cli/demo/loopback.ts";
import { backupLines, NEXT_PART_HEADER } from "../../../shared/lib/backup-format.ts";
import { HOUR } from "../../../shared/lib/time.ts";
import { launch } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

const scratch = scratchFolder();
const LINES = [...backupLines([{ table: "incidents", row: { title: "Späte Antworten" } }])];

/** An instance whose backup is one line a part. It never answers for the part that `hangsAt` names. */
async function startInParts() {
  const instance = { asked: [], hangsAt: "2" };
  const server = await listenOnLoopback((request, response) => {
    const name = request.url.split("=")[1];
    instance.asked.push(name);
    if (name === instance.hangsAt) return;
    const index = Number(name) || 0;
    const next = index + 1 < LINES.length && { [NEXT_PART_HEADER]: String(index + 1) };
    response.writeHead(200, { "Content-Type": "application/gzip", ...next }).end(gzipSync(LINES[index]));
  });
  onTestFinished(server.stop);
  return Object.assign(instance, { url: server.url, token: "a" });
}

const eachPart = (change) => (folder) => {
  for (const name of readdirSync(folder)) change(`${folder}/${name}`);
};
const twoHoursAgo = new Date(Date.now() - 2 * HOUR);

test.each([
  ["goes on from the missing part", () => {}, ["2"]],
  ["asks again for parts that were cut short", eachPart((part) => truncateSync(part, 20)), ["first", "1", "2"]],
  ["starts over after an hour", eachPart((part) => utimesSync(part, twoHoursAgo, twoHoursAgo)), ["first", "1", "2"]],
])("an export that was killed %s", async (_, meanwhile, askedAgain) => {
  const instance = await startInParts();
  const folder = mkdtempSync(`${scratch.path}/`);
  const file = `${folder}/backup.ndjson.gz`;
  const env = { FLEETLAMP_ADMIN_TOKEN: instance.token };
  const { child, closed } = launch(["export", "--url", instance.url, file], { cwd: folder, env });
  await expect
    .poll(() => instance.asked, { timeout: 60_000 })
    .toContain("2")
    .finally(() => child.kill("SIGKILL"));
  await closed;
  meanwhile(`${file}.partial-parts`);

  Object.assign(instance, { asked: [], hangsAt: undefined });
  expect(await downloadTo(instance, file)).toBe(1);
  expect(instance.asked).toEqual(askedAgain);
  expect(String(gunzipSync(readFileSync(file)))).toBe(LINES.join(""));
  expect(readdirSync(folder)).toEqual(["backup.ndjson.gz"]);
});
