import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { downloadTo, restore } from "../../cli/backup.ts";
import { partsOf } from "../../cli/backup-parts.ts";
import { backupLines } from "../../shared/lib/backup-format.ts";
import { ADMIN_TOKEN } from "../support/fleetlamp.ts";
import { startWithJournalSql } from "../support/journal-sql.ts";
import { scratchFolder } from "../support/scratch.ts";

const scratch = scratchFolder();
const ROWS = 1100;
const first = (Date.now() - 60_000) * 1000;
// Long rows, so that few of them make two parts.
const entry = (index) => ({ id: first + index, actor: "earlier", method: "POST", path: "é".repeat(4000), status: 200 });
const backup = [
  ...backupLines(Array.from({ length: ROWS }, (_, index) => ({ table: "audit", row: entry(index) }))),
].join("");

async function start(options) {
  const lamp = await startWithJournalSql(options ?? {});
  const imported = async () => (await lamp.sql("SELECT count(*) AS n FROM audit WHERE actor = 'earlier'"))[0].n;
  const put = (part, body) => lamp.request("PUT", `/api/imports/mine/parts/${part}`, { body: String(body) });
  return { ...lamp, imported, put, instance: { url: lamp.url, token: ADMIN_TOKEN } };
}

async function parts(text) {
  const all = [];
  for await (const part of partsOf(Readable.from([text]))) all.push(part);
  return all;
}

test("an import goes on after a restart, both while it is sent and while it is applied, and exports again in parts", async () => {
  const options = { dataDir: `${scratch.path}/data` };
  const [one, ...rest] = await parts(backup);
  expect(rest.length).toBeGreaterThan(0);
  let lamp = await start(options);
  onTestFinished(() => lamp.close());
  expect((await lamp.put(1, one)).json).toMatchObject({ state: "receiving", parts: 1 });
  expect((await lamp.put(1, one)).json.parts).toBe(1);
  expect((await lamp.put(3, one)).status).toBe(409);
  expect(await lamp.imported()).toBe(0);
  await lamp.close();

  lamp = await start(options);
  for (const [index, part] of rest.entries()) await lamp.put(index + 2, part);
  await lamp.sql(
    `CREATE TRIGGER full BEFORE INSERT ON audit WHEN NEW.id = ${first + 700} BEGIN SELECT RAISE(ABORT, 'full'); END`,
  );
  await lamp.request("POST", "/api/imports/mine/apply");
  await expect.poll(lamp.imported, { timeout: 60_000 }).toBeGreaterThan(600);
  expect((await lamp.get("/api/imports/mine")).state).toBe("applying");
  await lamp.sql("DROP TRIGGER full");
  await lamp.close();

  lamp = await start(options);
  await expect.poll(lamp.imported, { timeout: 60_000 }).toBe(ROWS);
  expect(await lamp.get("/api/imports/mine")).toMatchObject({ state: "done", imported: ROWS, skipped: 0 });
  expect(await lamp.sql("SELECT * FROM staged")).toEqual([]);

  const file = `${scratch.path}/backup.ndjson.gz`;
  const rows = await downloadTo(lamp.instance, file);
  expect(String(gunzipSync(readFileSync(file))).match(/"earlier"/g)).toHaveLength(ROWS);
  expect((await lamp.get("/api/audit")).items.filter(({ path }) => path === "/api/export")).toHaveLength(2);
  expect(await restore(lamp.instance, Readable.from([readFileSync(file)]))).toEqual({ imported: 0, skipped: rows });
});

test("a fault in a later part leaves nothing of the earlier ones, and the command resumes from the part that is missing", async () => {
  const lamp = await start();
  onTestFinished(lamp.close);
  const damaged = backup.replace(`"id":${first + ROWS - 1},"actor":"earlier"`, `"id":${first + ROWS - 1},"actor":null`);
  await expect(restore(lamp.instance, Readable.from([damaged]))).rejects.toThrow(
    `Line ${ROWS + 1} could not be stored`,
  );
  const cut = gzipSync(backup).subarray(0, -20);
  expect([await lamp.imported(), await lamp.sql("SELECT * FROM staged")]).toEqual([0, []]);
  await expect(restore(lamp.instance, Readable.from([cut]))).rejects.toThrow("cannot be read");

  await lamp.put(1, (await parts(backup))[0]);
  expect(await restore(lamp.instance, Readable.from([backup]), { id: "mine" })).toEqual({ imported: ROWS, skipped: 0 });
  const sent = (await lamp.get("/api/audit")).items.filter(({ path }) => path === "/api/imports/mine/parts/1");
  expect(sent).toHaveLength(1);
});
