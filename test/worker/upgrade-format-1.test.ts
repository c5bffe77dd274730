import { expect, onTestFinished, test } from "vitest";
import { allDeployments } from "../support/deployments.ts";
import { eventually } from "../support/fleetlamp.ts";
import { startWithJournalSql } from "../support/journal-sql.ts";
import { scratchFolder } from "../support/scratch.ts";
import { BUSIEST, writeFormat1Folder, yearOfRecord } from "../support/year-of-record.ts";

const scratch = scratchFolder();

test("a data folder of format 1 keeps every deployment, also if the upgrade stops in the middle", async () => {
  const rows = [...yearOfRecord(0.1).rows()].filter(
    ([, ...values]) => values.includes(BUSIEST) || String(values[0]).includes(BUSIEST),
  );
  const expected = rows.filter(([table]) => table === "deployments").map((row) => JSON.parse(row.at(-1)));
  await writeFormat1Folder(scratch.path, rows);
  const options = {
    dataDir: scratch.path,
    config: { clusters: [{ name: "prod" }], webhooks: [{ name: "ci", type: "generic", secret: "secret-of-ci" }] },
  };
  await (await startWithJournalSql(options)).close();

  const lamp = await startWithJournalSql(options);
  onTestFinished(lamp.close);
  const outline = ({ id, phase }) => `${id} ${phase}`;
  expect((await allDeployments(lamp.get)).map(outline)).toEqual(expected.map(outline).reverse());
  const left = "SELECT name FROM sqlite_master WHERE name = 'format_1_records'";
  await eventually(async () => {
    if ((await lamp.sql(left)).length > 0)
      expect(await lamp.sql("SELECT id FROM format_1_records LIMIT 1")).toEqual([]);
  });

  // The first two go on from a checkpoint. The last runs an old run again, which the checkpoint cannot tell.
  expect(await lamp.sql("SELECT cut FROM deployment_checkpoints")).toHaveLength(1);
  await lamp.sql(`CREATE TABLE written (id TEXT);
    CREATE TRIGGER inserted AFTER INSERT ON deployments BEGIN INSERT INTO written VALUES (NEW.id); END;
    CREATE TRIGGER updated AFTER UPDATE ON deployments BEGIN INSERT INTO written VALUES (NEW.id); END`);
  const old = expected.find(({ phase }) => phase === "succeeded");
  for (const [event, record] of [
    [{ id: "new", revision: "1.0" }, { attempt: 1 }],
    [{ id: "back", revision: old.revisions[0] }, { rollback: true }],
    [{ id: "5", revision: "1.1", attempt: 2 }, { attempt: 2 }],
  ]) {
    const body = { application: BUSIEST, phase: "succeeded", ...event };
    await lamp.call("POST", "/hooks/ci", body, { token: "secret-of-ci" });
    expect((await lamp.get("/api/deployments?limit=1")).items).toMatchObject([
      { revisions: [event.revision], ...record },
    ]);
  }
  expect(await lamp.sql("SELECT id FROM written")).toHaveLength(3);
  expect(await lamp.sql("SELECT count(*) AS count FROM deployments")).toEqual([{ count: expected.length + 3 }]);
});
