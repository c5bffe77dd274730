import { execFileSync } from "node:child_process";
import { createReadStream, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { downloadTo, restore } from "../../cli/backup.ts";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeDeployment } from "../../cli/demo/objects.ts";
import { backupLines } from "../../shared/lib/backup-format.ts";
import { DAY, HOUR, iso } from "../../shared/lib/time.ts";
import { ADMIN_TOKEN } from "../support/fleetlamp.ts";
import { BUSIEST, writeFormat1Folder, yearOfRecord } from "../support/year-of-record.ts";
import { count, median, repeat, report, size, time } from "./figures.ts";
import { inFolder, startWorkerd, using } from "./workerd.ts";

const SECRET = "a-secret-for-the-benchmark";
const TWICE = "twice its cost at a tenth";

/** Every figure at a tenth of the size, which is quick enough for profiling. */
export const yearTenth = () => measureYear(0.1);

export async function year() {
  console.log("  A tenth, as the baseline:");
  const tenth = await measureYear(0.1);
  console.log("  The whole year:");
  await measureYear(1, tenth);
}

function measureYear(share, tenth = undefined) {
  const figures = {};
  /** A cost in milliseconds of CPU, beside the same at a tenth. */
  function note(work, cpu, target = undefined) {
    figures[work] = cpu;
    const ratio = tenth && cpu / tenth[work];
    const beside = tenth ? `, ${ratio.toFixed(1)} times ${time(tenth[work])} at a tenth` : "";
    report(work, time(cpu) + beside, { target: tenth && target, holds: ratio <= 2 });
  }

  return inFolder(async (folder) => {
    const { components, rows, counted } = yearOfRecord(share);
    const [dataDir, backup] = [join(folder, "data"), join(folder, "backup.ndjson.gz")];
    await writeFormat1Folder(dataDir, rows());
    const cluster = await startFakeCluster({ token: SECRET });
    for (const name of components) cluster.apply(makeDeployment(name, { replicas: 2, available: 2 }));
    const config = configFor(components, cluster);
    try {
      await killDuringUpgrade({ config, dataDir });
      await using(startWorkerd({ config, dataDir }), async (lamp) => {
        await besideWebhooks(lamp, "The rest of the upgrade, with its fold", () => folded(lamp));
        const { overall } = await lamp.get("/api/deployments/metrics?days=400");
        // One more has come from the webhook that was sent meanwhile.
        const found = overall.failureRate.sampleSize - 1;
        report("Deployments counted after it", count(found), { target: count(counted), holds: found === counted });
        await addMaintenance(lamp, components);
        await measureRequests(lamp, note);
        await besideWebhooks(lamp, "Export", () => downloadTo({ url: lamp.url, token: ADMIN_TOKEN }, backup));
        report("The backup, gzipped", size(statSync(backup).size));
      });
      weighTable(dataDir);
      await using(startWorkerd({ config, dataDir: join(folder, "restored") }), async (lamp) => {
        const instance = { url: lamp.url, token: ADMIN_TOKEN };
        const { imported } = await besideWebhooks(lamp, "Import", () => restore(instance, createReadStream(backup)));
        await besideWebhooks(lamp, `The fold after importing ${count(imported)} rows`, () => folded(lamp));
      });
    } finally {
      await cluster.close();
    }
    return figures;
  });
}

const configFor = (components, cluster) => ({
  // Rare refreshes keep their cost out of the other figures.
  refresh: "1h",
  staleAfter: "4h",
  clusters: [{ name: "prod", url: cluster.url, token: SECRET }],
  components: components.map((name, index) => ({
    name,
    group: `Team ${index % 20}`,
    objective: "99.9%",
    targets: [{ cluster: "prod", kind: "Deployment", namespace: "default", name }],
  })),
  webhooks: [{ name: "ci", type: "generic", secret: SECRET }],
});

const deploy = (lamp, event) => lamp.call("POST", "/hooks/ci", { phase: "succeeded", ...event }, { token: SECRET });

/** A read of deployments waits for the fold, and gives up with 503 while that is long. */
async function folded(lamp) {
  let status;
  do ({ status } = await lamp.request("GET", "/api/deployments?limit=1"));
  while (status === 503);
  if (status !== 200) throw new Error(`The list of deployments answered ${status}.`);
}

async function killDuringUpgrade(options) {
  const lamp = await startWorkerd(options);
  const { cpu, result } = await lamp.measure(() => lamp.visit("/api/incidents?limit=1"));
  if (result.items.length === 0) throw new Error("The first visitor was not shown the record.");
  report("From format 1 to the first visitor's answer", time(cpu));
  const before = lamp.mainThreadCpu();
  while (lamp.mainThreadCpu() < before + 1000) await sleep(50);
  lamp.kill();
  await lamp.close();
}

/** Sends one webhook after another during the work, and notes how much CPU passes while each waits for its answer. */
async function besideWebhooks(lamp, name, work) {
  const waits = [];
  let isOver = false;
  async function send() {
    for (; !isOver; await sleep(50)) {
      const before = lamp.mainThreadCpu();
      await deploy(lamp, { id: 1, application: "bystander" });
      waits.push(lamp.mainThreadCpu() - before);
    }
  }
  const measured = lamp.measure(work).finally(() => {
    isOver = true;
  });
  const [{ cpu, result }] = await Promise.all([measured, send()]);
  const longest = Math.max(...waits);
  const over = waits.filter((wait) => wait > 100).length;
  const waited = `${time(median(waits))} in the median and ${time(longest)} at most; ${over} of ${waits.length} over 100 ms`;
  report(name, `${time(cpu)}. Webhooks waited ${waited}`, { target: "100 ms", holds: longest <= 100 });
  return result;
}

/** Five daily windows, each with a year of occurrences. */
async function addMaintenance(lamp, components) {
  const rows = [];
  for (const component of components.slice(0, 5)) {
    const planned = { title: "Nightly work", components: [component] };
    const window = await lamp.post("/api/maintenance", {
      ...planned,
      start: iso(Date.now() + DAY),
      duration: "1h",
      repeat: "daily",
    });
    for (let day = 1; day <= 365; day++) {
      const [id, end] = [`${window.id}-${day}`, Date.now() - day * DAY];
      const times = { start: iso(end - HOUR), end: iso(end), updatedAt: iso(end) };
      const state = { status: "completed", origin: "api", repeats: true, announce: true, endedEarly: false };
      const body = JSON.stringify({ id, window: window.id, ...planned, ...times, ...state });
      rows.push({ table: "occurrences", row: { id, window_id: window.id, end, running: 0, size: body.length, body } });
    }
  }
  await lamp.post("/api/import", [...backupLines(rows)].join(""));
  await lamp.refresh("prod");
  await folded(lamp);
  // The first prune and the removal of format 1's table are still going on.
  while ((await lamp.measure(() => sleep(2000))).cpu > 20);
}

async function measureRequests(lamp, note) {
  const cpuOf = async (rounds, work) =>
    median(await repeat(rounds, async (round) => (await lamp.measure(() => work(round))).cpu));
  for (const query of ["application=service-7", "phase=failed", "phase=paused"])
    note(`/api/deployments?${query}`, await cpuOf(15, () => lamp.get(`/api/deployments?${query}`)), TWICE);
  const metrics = () => lamp.get("/api/deployments/metrics?days=365");
  note("Metrics for 365 days", await cpuOf(1, metrics), TWICE);
  await besideWebhooks(lamp, "The same metrics", metrics);
  await besideWebhooks(lamp, "A search that finds nothing", () => lamp.get("/api/deployments?q=nowhere"));
  await besideWebhooks(lamp, "/metrics", () => lamp.get("/metrics"));

  for (const [application, words] of [
    ["newcomer", "a new application"],
    [BUSIEST, "the busiest application"],
  ]) {
    const cpu = await cpuOf(15, async (round) => {
      await deploy(lamp, { id: `new-${round}`, application, revision: `1.${round}` });
      await folded(lamp);
    });
    note(`One new event of ${words}`, cpu, TWICE);
  }

  const change = await cpuOf(5, async (round) => {
    const override = {
      status: round % 2 ? "operational" : "major_outage",
      until: iso(Date.now() + HOUR),
      reason: "A test",
    };
    await lamp.call("PUT", "/api/components/service-9/override", override);
    // The public model is written to KV after the answer.
    await sleep(2500);
  });
  note("One status change, published", change, TWICE);

  const { cpu, result: page } = await lamp.measure(() => lamp.visit("/"));
  const [plain, gzipped] = [Buffer.byteLength(page), gzipSync(page).length];
  report("/", `${size(plain)}, ${size(gzipped)} gzipped, made in ${time(cpu)}`, {
    target: "300 kB, and 60 kB gzipped",
    holds: plain <= 300_000 && gzipped <= 60_000,
  });
}

/** Asks SQLite for the pages in use. Node 20 has no SQLite, and workerd's does not tell. */
function weighTable(dataDir) {
  const folder = join(dataDir, "objects", "fleetlamp-Journal");
  const file = readdirSync(folder).find((name) => /^[\da-f]+\.sqlite$/.test(name));
  const query = `SELECT
    (SELECT sum(pgsize) FROM dbstat WHERE name = 'deployments'),
    (SELECT sum(pgsize) FROM dbstat WHERE name IN (SELECT name FROM sqlite_master WHERE tbl_name = 'deployments')),
    sum(length(id || subject || coalesce(cluster, '') || application || source || phase || own || coalesce(linked, '')) + 6),
    count(*) FROM deployments`;
  const [table, withIndexes, rows, records] = String(execFileSync("sqlite3", [join(folder, file), query]))
    .split("|")
    .map(Number);
  const measured = `${size(table)}, or ${size(withIndexes)} with its indexes, for ${count(records)} rows of ${size(rows)}`;
  report("The deployments table", measured, { target: "twice its rows", holds: withIndexes <= 2 * rows });
}
