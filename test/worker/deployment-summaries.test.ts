import { expect, onTestFinished, test } from "vitest";
import { fingerprint, subjectOf } from "../../shared/deployments/event.ts";
import { fold } from "../../shared/deployments/fold.ts";
import { DeliveryMeter } from "../../shared/deployments/metrics.ts";
import { summarise } from "../../shared/deployments/summary.ts";
import { backupLines } from "../../shared/lib/backup-format.ts";
import { HOUR, SECOND } from "../../shared/lib/time.ts";
import { toEnd } from "../support/deployments.ts";
import { startWithJournalSql } from "../support/journal-sql.ts";

const NOW = Date.now();

/** Two runs start in each hour. Some fail, and some return to an earlier revision. */
function run(index, more?) {
  const startedAt = NOW - (1700 - Math.floor(index / 2)) * HOUR;
  return {
    source: "generic",
    ref: { group: "", kind: "Pipeline", name: `service-${index % 7}` },
    cluster: index % 3 === 0 ? "eu" : "us",
    operation: String(index),
    revisions: [`1.${index % 29 === 0 ? index - 42 : index}`],
    phase: index % 11 === 0 ? "failed" : "succeeded",
    committedAt: startedAt - (index % 997) * SECOND,
    startedAt,
    at: startedAt + (index % 601) * SECOND,
    ...more,
  };
}

test("metrics from stored summaries equal those from all records at once, also after old deployments change", async () => {
  const lamp = await startWithJournalSql({});
  onTestFinished(lamp.close);
  const [events, landings] = [[], new Map()];
  const importRows = (table, rows) =>
    lamp.post("/api/import", [...backupLines(rows.map((row) => ({ table, row })))].join(""));
  async function add(...added) {
    events.push(...added);
    const rows = added.map((event) => {
      const key = { subject: subjectOf(event), cluster: event.cluster, fingerprint: fingerprint(event) };
      return { ...key, received_at: NOW, event: JSON.stringify(event) };
    });
    await importRows("deployment_events", rows);
  }
  async function expectExact() {
    const records = fold(events).map((record) => ({ ...record, landing: landings.get(record.id) }));
    // The second window begins inside a summary.
    for (const days of [400, 50]) {
      const metrics = await lamp.get(`/api/deployments/metrics?days=${days}`);
      const window = { start: Date.parse(metrics.window.start), end: Date.parse(metrics.window.end) };
      const meter = new DeliveryMeter([], window);
      meter.add(summarise(records.filter(({ startedAt }) => startedAt >= window.start)), 0);
      expect(metrics).toEqual(toEnd(meter.finish()));
    }
    const stored = await lamp.sql("SELECT since, until FROM deployment_summaries WHERE body IS NOT NULL");
    const summarised = records.filter(({ startedAt }) =>
      stored.some(({ since, until }) => since <= startedAt && startedAt < until),
    );
    expect(summarised.length).toBeGreaterThanOrEqual(3000);
  }

  await add(...Array.from({ length: 3400 }, (_, index) => run(index, index === 1000 && { phase: "running" })));
  await expectExact();

  // A deployment that was not known, the end of one, and an earlier start that moves one into another summary.
  for (const event of [
    run(900, { operation: "late" }),
    run(1000),
    run(2000, { phase: "running", startedAt: run(5).startedAt }),
  ]) {
    await add(event);
    await expectExact();
  }

  const { id, startedAt } = fold(events)[1234];
  landings.set(id, { state: "failed", at: startedAt + HOUR, heardAt: startedAt });
  await importRows("landings", [{ id, checked_in: null, body: JSON.stringify(landings.get(id)) }]);
  await expectExact();

  // One that is too large for its row stands for nothing, and its records are read instead.
  const overall = async () => (await lamp.get("/api/deployments/metrics?days=400")).overall;
  const before = await overall();
  await lamp.sql("UPDATE deployment_summaries SET body = NULL WHERE since = 0");
  expect(await overall()).toEqual(before);
});
