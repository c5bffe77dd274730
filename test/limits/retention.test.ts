import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { listenOnLoopback } from "../../cli/demo/loopback.ts";
import { makeNode } from "../../cli/demo/objects.ts";
import { DAY, HOUR, iso, RETENTION } from "../../shared/lib/time.ts";
import { componentFor, direct, startClusterWithWeb, web } from "../support/faults.ts";
import { ADMIN_TOKEN, eventually } from "../support/fleetlamp.ts";
import { startRigged } from "../support/rig.ts";

/** These hold one row for good. Every other table must lose what this test puts in it. */
const SINGLE_ROW = ["heartbeats", "activity_epoch", "destinations"];
/** What is still in use keeps its row. */
const SPENT = { chunks: "kind = 'apps/Deployment'", webhooks: "name = 'former'", workload_versions: "id = 'former'" };

let cluster;
let receiver;
let lamp;
let tables;

/** An occurrence is rewritten when it ends, so only its id shows that it is still there. */
const COMPARED = { occurrences: "id" };

const rowsOf = async ({ object, name }) =>
  (await lamp.sql(object, `SELECT ${COMPARED[name] ?? "*"} FROM ${name} WHERE ${SPENT[name] ?? 1}`)).map((row) =>
    JSON.stringify(row),
  );

async function useEveryTable(now) {
  const hook = (name, body) => lamp.call("POST", `/hooks/${name}`, body, { token: "secret" });
  for (const available of [0, 4]) {
    cluster.apply(web(available));
    await lamp.refresh("prod");
    await lamp.get("/api/components");
  }
  const window = { title: "Once", components: ["other"], start: iso(now), duration: "1h" };
  await lamp.call("POST", "/api/maintenance", window, { headers: { "Idempotency-Key": "once" } });
  await lamp.call("PUT", "/api/components/other/override", {
    status: "operational",
    until: iso(now + HOUR),
    reason: "r",
  });
  await lamp.post("/api/session", { token: ADMIN_TOKEN });
  await hook("alerts", { alerts: [{ status: "firing", labels: { fleetlamp_component: "other" } }] });
  await hook("ci", { id: "1", application: "web", revision: "1.0.0", phase: "succeeded" });
  await lamp.refresh("prod");
  await lamp.get("/api/deployments");
  // One change that is small beside the rest, so that it stays in the log.
  for (const names of ["bcdefghijklmnopqrstuvwxy", "z"]) {
    cluster.apply([...names].map((name) => makeNode(name)));
    await lamp.refresh("prod");
  }

  // What a crash, an earlier config, and an Argo CD and a Karpenter that have since gone leave behind.
  await lamp.sql("journal", "INSERT INTO staged VALUES (?, '')", now);
  await lamp.sql("journal", "INSERT INTO deployment_homes VALUES ('uid', 'prod', ?)", now);
  await lamp.sql("journal", "INSERT INTO webhooks (name) VALUES ('former')");
  await lamp.sql("journal", "INSERT INTO response_times VALUES ('former', ?, 'https://former.test', 1, 1, 1)", now);
  await lamp.sql("journal", "INSERT INTO workload_versions VALUES ('former', '{}')");
  await lamp.sql("journal", "INSERT INTO managers VALUES ('former', 'Application/argocd/web', '{}')");
  await lamp.sql("journal", "INSERT INTO managed_workloads VALUES ('Application/argocd/web', 'former', 'former', '')");
  const withoutEvents = "'id', 'interrupted', 'prod', NULL, 'web', 'generic', 'succeeded', 1, NULL, '{}'";
  await lamp.sql("journal", `INSERT INTO deployments VALUES (${withoutEvents})`);
  await lamp.sql("journal", "INSERT INTO deployment_summaries VALUES (0, 2, NULL)");
  await lamp.sql("journal", "INSERT INTO deployment_backlog VALUES ('interrupted', '')");
  await lamp.sql("journal", "INSERT INTO deployment_periods VALUES (1)");
  await lamp.sql("journal", "INSERT INTO deployment_checkpoints VALUES ('interrupted', 'prod', 0, '{}')");
  await lamp.sql("prod", "INSERT INTO activity_epoch VALUES ('epoch', ?)", now);
  await lamp.sql("prod", "INSERT INTO activity VALUES (1, 'key', ?, '{}')", now);
  await lamp.sql("prod", "INSERT INTO activity_gaps VALUES (?)", now);
}

beforeAll(async () => {
  cluster = await startClusterWithWeb();
  cluster.apply(makeNode("a"));
  receiver = await listenOnLoopback((_, response) => response.writeHead(503).end());
  lamp = await startRigged({
    config: {
      clusters: [direct("prod", cluster)],
      components: [componentFor("prod"), { name: "Other", incidents: "off" }],
      webhooks: [
        { name: "job", type: "heartbeat", secret: "secret" },
        { name: "ci", type: "generic", secret: "secret" },
        { name: "alerts", type: "alertmanager", secret: "secret" },
      ],
      notify: [{ type: "slack", url: receiver.url }],
    },
  });
  await lamp.started();
  await useEveryTable(Date.now());

  const query =
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*'";
  const tablesOf = async (object) => (await lamp.sql(object, query)).map(({ name }) => ({ object, name }));
  tables = [...(await tablesOf("journal")), ...(await tablesOf("prod"))];
});
afterAll(() => Promise.all([lamp?.close(), cluster.close(), receiver.stop()]));

test("the limits page has a rule for each table, and for no other", () => {
  const section = readFileSync("docs/limits.md", "utf8").split("## Retention")[1];
  const firstCells = section.match(/^\| `[^|]+/gm).join();
  expect(firstCells.match(/(?<=`)\w+(?=`)/g).sort()).toEqual(tables.map(({ name }) => name).sort());
});

test("history is still there after 399 days, and after 400 every table has let go of what it held", async () => {
  const before = new Map();
  for (const table of tables) before.set(table, await rowsOf(table));
  expect(tables.filter((table) => before.get(table).length === 0)).toEqual([]);
  const holding = async () => {
    const names = [];
    for (const table of tables.filter(({ name }) => !SINGLE_ROW.includes(name)))
      if ((await rowsOf(table)).some((row) => before.get(table).includes(row))) names.push(table.name);
    return names.sort();
  };

  await lamp.round(RETENTION - DAY);
  const lasting = [
    "audit",
    "chunks",
    "deployment_events",
    "deployment_homes",
    "deployments",
    "history",
    "incidents",
    "landings",
    "maintenance",
    "occurrences",
    "workloads",
  ];
  await eventually(async () => expect(await holding()).toEqual(lasting), 20_000);
  expect(await lamp.sql("journal", "SELECT hours FROM capacity_history ORDER BY day LIMIT 1")).toEqual([
    { hours: null },
  ]);

  cluster.remove(web());
  await lamp.round(3 * DAY);
  await lamp.round();
  await eventually(async () => expect(await holding()).toEqual([]), 20_000);
  expect(await lamp.sql("journal", "SELECT day FROM capacity_history WHERE day <= ?", Date.now())).toEqual([]);
  for (const table of tables.filter(({ name }) => SINGLE_ROW.includes(name)))
    expect(await rowsOf(table)).toHaveLength(1);
});
