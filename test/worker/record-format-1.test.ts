import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { runtimeOptions, startFleetlamp } from "../support/fleetlamp.ts";
import { workerOptions } from "../support/runtime.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startWithStoppedClock } from "../support/stopped-clock.ts";

// The release of format 1 wrote both files: its export, and what its API answered at the same moment.
const backup = readFileSync("test/formats/1-record/backup.ndjson", "utf8");
const { now, ...answers } = JSON.parse(readFileSync("test/formats/1-record/answers.json", "utf8"));

const scratch = scratchFolder();
const config = { components: ["Web", "API", "Mail"].map((name) => ({ name, manual: true })) };

const FORMAT_1_WORKER = `
  import { DurableObject } from "cloudflare:workers";
  export class Collector extends DurableObject {}
  export class Journal extends DurableObject {
    fill({ schema, rows }) {
      const { sql, kv } = this.ctx.storage;
      sql.exec(schema);
      kv.put("formatVersion", 1);
      for (const { table, row } of rows) {
        const columns = Object.keys(row);
        const marks = columns.map(() => "?");
        sql.exec("INSERT INTO " + table + " (" + columns + ") VALUES (" + marks + ")", ...Object.values(row));
      }
    }
  }
  export default {
    scheduled() {},
    async fetch(request, env) {
      await env.JOURNAL.getByName("journal").fill(await request.json());
      return new Response();
    },
  };`;

/** A data folder with format 1's tables, and the backup's rows in them. */
async function format1Folder() {
  const options = { config, dataDir: join(scratch.path, "data") };
  const modules = [{ type: "ESModule", path: "/main.js", contents: FORMAT_1_WORKER }];
  const old = await startFleetlamp(options, { ...(await workerOptions(runtimeOptions(options))), modules });
  const rows = backup.trim().split("\n").slice(1, -1).map(JSON.parse);
  await old.post("/api/fill", { schema: readFileSync("test/formats/1/journal.sql", "utf8"), rows }).finally(old.close);
  return options.dataDir;
}

describe("format 1", () => {
  test.each(["data folder", "backup"])("a %s opens with the same incidents and windows", async (source) => {
    const dataDir = source === "data folder" ? await format1Folder() : undefined;
    const lamp = await startWithStoppedClock({ config, dataDir, now: Date.parse(now) });
    onTestFinished(lamp.close);
    if (source === "backup") await lamp.post("/api/import", backup);

    const incidents = (await lamp.get("/api/ops/incidents")).items;
    expect({ incidents, maintenance: (await lamp.get("/api/maintenance")).items }).toMatchObject(answers);

    // Format 1 stored neither of these. They are worked out from its updates.
    const [reopened, automatic] = incidents.slice(-2);
    expect(reopened.intervals.map(({ start, end }) => (Date.parse(end) - Date.parse(start)) / 60_000)).toEqual([
      10, 15,
    ]);
    expect(automatic.updates.filter(({ origin }) => origin === "manual").map(({ body }) => body)).toEqual([
      "This also affects refunds, which are queued.",
    ]);
  });
});
