import { sumBy } from "../../shared/lib/collections.ts";
import { DAY, MINUTE, SECOND } from "../../shared/lib/time.ts";
import { startMetered } from "../support/metered.ts";
import { count, report } from "./figures.ts";
import { startStreamingCluster } from "./streaming-cluster.ts";
import { until, using } from "./workerd.ts";

const REFRESH = 3 * SECOND;
/** Enough for the log of changes to be merged into the chunks, when every kind changes. */
const ROUNDS = 24;
const MONTH = 30 * DAY;
const OBJECT_GB = 0.128;

/** Workers Paid, in US dollars: what the subscription includes each month, and the price of a further million. */
const SUBSCRIPTION = 5;
const PRICES = {
  "KV writes": { included: 1e6, million: 5 },
  "object requests": { included: 1e6, million: 0.15 },
  "GB-s": { included: 400_000, million: 12.5 },
  "rows written": { included: 50e6, million: 1 },
  "rows read": { included: 25e9, million: 0.001 },
  "log events": { included: 20e6, million: 0.6 },
};

/** Counts the operations of a refresh, and prices a month of them at the default interval. */
export async function cost() {
  for (const [name, paths] of Object.entries({ pods: ["/api/v1/pods"], "every kind but nodes": undefined })) {
    console.log(`  1% of ${name} change`);
    price(await countRounds(paths));
  }
}

function price({ kv, objects, subrequests }) {
  const { journal, "collector/bench": collector } = objects;
  const each = (total) => total / collector.alarms;
  const both = (figure) => each(journal[figure] + collector[figure]);
  const kvWrites = (isPublic) => each(kv.writes.filter(({ key }) => (key === "public") === isPublic).length);
  const seconds = ({ activeMs }) => each(activeMs) / SECOND;

  const journalRows = (table) => each(journal.writtenByTable[table] ?? 0);
  const roundRows = sumBy(["kv:rounds", "kv:published", "alarm"], journalRows);
  const stepRows = journalRows("kv:tracks");
  const ownRows = both("rowsWritten") - roundRows - stepRows;
  const invocations = (clusters) => clusters * (both("requests") + each(collector.alarms)) + each(journal.alarms);

  // The Journal has one round for the whole fleet, and at most one step a second however many clusters report.
  const usageOf = (clusters) => ({
    "KV writes": clusters * kvWrites(false) + kvWrites(true),
    "object requests": invocations(clusters),
    "GB-s": OBJECT_GB * (clusters * seconds(collector) + Math.min(MINUTE / SECOND, clusters * seconds(journal))),
    "rows written": clusters * ownRows + roundRows + Math.min(MINUTE / SECOND, clusters * stepRows),
    "rows read": clusters * both("rowsRead"),
    // Workers Logs writes one for each invocation.
    "log events": invocations(clusters),
  });

  const one = Object.entries({ ...usageOf(1), subrequests: each(subrequests.total) });
  report("One refresh of one cluster", one.map(([name, amount]) => `${amount.toFixed(2)} ${name}`).join(", "));
  const tables = [collector, journal].flatMap(({ writtenByTable }) => Object.entries(writtenByTable));
  report("Its rows", tables.map(([table, rows]) => `${each(rows).toFixed(2)} ${table}`).join(", "));
  for (const clusters of [5, 20, 200]) {
    const bill = Object.entries(usageOf(clusters)).map(([name, amount]) => priced(name, (amount * MONTH) / MINUTE));
    const items = bill.map(({ name, amount, dollars }) => `${count(amount)} ${name} $${dollars.toFixed(2)}`);
    const total = SUBSCRIPTION + sumBy(bill, ({ dollars }) => dollars);
    report(
      `${clusters} clusters`,
      `$${total.toFixed(2)} a month (${items.join(", ")})`,
      clusters === 200 ? { target: "at most $80", holds: total <= 80 } : {},
    );
  }
}

/** Cloudflare rounds what is over the included amount up to the next million. */
function priced(name, amount) {
  const { included, million } = PRICES[name];
  return { name, amount, dollars: Math.ceil(Math.max(0, amount - included) / 1e6) * million };
}

/** 300 nodes with metrics and 9,000 pods. Between two refreshes, 1% of the objects at `paths` change. */
const countRounds = (paths) =>
  using(startStreamingCluster({ nodes: 300 }), (cluster) => {
    const config = { refresh: `${REFRESH / SECOND}s`, clusters: [{ ...cluster.config, publicName: "Europe" }] };
    return using(startMetered({ config }), async (lamp) => {
      // A refresh ends with its write to KV.
      const refreshes = async () => (await lamp.counts()).kv.writes.filter(({ key }) => key !== "public").length;
      const finish = (round) => until(async () => (await refreshes()) > round);
      await lamp.refresh("bench");
      // The first sync brings ten past syncs of each Application. This read waits until those are in the record.
      await lamp.get("/api/deployments?limit=1");
      await finish(await refreshes());
      await lamp.takeCounts();
      for (let round = 0; round < ROUNDS; round++) {
        cluster.changeHundredth(paths);
        await finish(round);
      }
      return lamp.takeCounts();
    });
  });
