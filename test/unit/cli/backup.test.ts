import { readdirSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { downloadTo } from "../../../cli/backup.ts";
import { listenOnLoopback } from "../../../cli/demo/loopback.ts";
import { backupLines } from "../../../shared/lib/backup-format.ts";
import { scratchFolder } from "../../support/scratch.ts";

const scratch = scratchFolder();
const LINES = [...backupLines([{ table: "incidents", row: { title: "Späte\u2028Antworten\r\n" } }])];

async function exportFrom(answer) {
  const server = await listenOnLoopback((_, response) => answer(response));
  onTestFinished(server.stop);
  const file = scratch.write("backup.ndjson", "an earlier backup");
  const outcome = await downloadTo({ url: server.url, token: "a" }, file).catch((error) => error.message);
  expect(readdirSync(scratch.path)).toEqual(["backup.ndjson"]);
  return { outcome, saved: readFileSync(file, "utf8") };
}

test("a whole backup is saved byte for byte", async () => {
  expect(await exportFrom((response) => response.end(LINES.join("")))).toEqual({ outcome: 1, saved: LINES.join("") });
});

test.each([
  ["ends before its trailer", (response) => response.end(LINES[0] + LINES[1]), "cut short"],
  ["lacks a row", (response) => response.end(LINES[0] + LINES[2]), "cut short"],
  ["breaks off", (response) => response.write(LINES[0], () => response.destroy()), "could not be saved"],
  ["is a login page", (response) => response.writeHead(302, { Location: "/login" }).end(), "not as Fleetlamp does"],
])("an export that %s leaves the earlier backup alone", async (_, answer, reason) => {
  expect(await exportFrom(answer)).toEqual({ outcome: expect.stringContaining(reason), saved: "an earlier backup" });
});
