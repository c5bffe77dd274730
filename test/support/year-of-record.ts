import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { subjectOf } from "../../shared/deployments/event.ts";
import { fold } from "../../shared/deployments/fold.ts";
import { DAY, HOUR, iso, MINUTE, SECOND } from "../../shared/lib/time.ts";
import { runtimeOptions, startFleetlamp } from "./fleetlamp.ts";
import { workerOptions } from "./runtime.ts";

const YEAR = 365 * DAY;
const APPLICATIONS = 300;

/** The CI pipeline that has a fiftieth of all deployments. */
export const BUSIEST = "monolith";

const hex = (value, length) => createHash("sha1").update(String(value)).digest("hex").slice(0, length);
/** Evenly spread from 0 to 1, and always the same for one key. */
const chance = (key) => Number.parseInt(hex(key, 8), 16) / 2 ** 32;

/** A year of record as format 1 stored it, up to `end`. At `share` 1 it has the size that the manual calls a year. */
export function yearOfRecord(share, end = Date.now() - HOUR) {
  const start = end - YEAR;
  const [ofBusiest, each] = [Math.ceil(4000 * share), Math.ceil((196_000 * share) / (APPLICATIONS * 1.1))];
  const components = Array.from({ length: Math.ceil(300 * share) }, (_, index) => `service-${index}`);

  function* history() {
    for (const id of components) {
      let since = start;
      for (let outage = 0; outage < 130; outage++) {
        const from = start + Math.floor(((outage + 0.9 * chance([id, outage])) * YEAR) / 130);
        const to = from + MINUTE * (1 + (outage % 20));
        const status = ["degraded_performance", "degraded_performance", "partial_outage", "major_outage"][outage % 4];
        yield ["history", id, since, "operational", from];
        yield ["history", id, from, status, to];
        since = to;
      }
    }
  }

  function* incidents(count) {
    for (let index = 0; index < count; index++) {
      const id = hex(index, 12);
      const at = (minutes) => iso(start + Math.floor((index * YEAR) / count) + minutes * MINUTE);
      const updates = ["investigating", "identified", "monitoring", "resolved"].map((status, step) => ({
        id: `${id}-${step + 1}`,
        status,
        body: "Some requests fail. We have moved traffic to the other zones, and are watching the error rate.",
        at: at(10 * step),
      }));
      const times = { startedAt: at(0), resolvedAt: at(30), updatedAt: at(30) };
      const facts = { title: `Errors in zone ${index}`, status: "resolved", impact: "major", origin: "manual" };
      const named = [components[index % components.length]];
      const incident = {
        id,
        ...facts,
        ...times,
        components: named,
        updates: updates.reverse(),
        draft: false,
        pinned: [],
      };
      yield ["incidents", id, JSON.stringify(incident)];
    }
  }

  function* audit(count) {
    for (let index = 0; index < count; index++)
      yield [
        "audit",
        (start + Math.floor((index * YEAR) / count)) * 1000,
        "admin",
        "POST",
        "/api/clusters/prod/refresh",
        200,
      ];
  }

  /** Two events for each deployment. One in twenty fails. */
  function* deployments(source, name, count) {
    const [group, kind, namespace] = {
      argocd: ["argoproj.io", "Application", "argocd"],
      rollouts: ["argoproj.io", "Rollout", "default"],
      generic: ["", "Pipeline"],
    }[source];
    const events = Array.from({ length: count }, (_, index) => {
      const slot = start + Math.floor(((index + 0.9 * chance([name, index])) * YEAR) / count / SECOND) * SECOND;
      const startedAt = slot + (source === "rollouts" ? 5 * SECOND : 0);
      const revision = hex([name, index], 40);
      const common = {
        source,
        ref: { group, kind, namespace, name },
        uid: source === "generic" ? undefined : hex([source, name], 32),
        operation: String(source === "argocd" ? startedAt : index + 1),
        startedAt,
        committedAt: source === "generic" ? startedAt - 600 * SECOND : undefined,
        revisions: [revision],
        repositories: [`https://git.example.com/shop/${name}.git`],
        actor: "release-bot",
        ties: source === "generic" ? undefined : [`Application/${name}`, `Deployment/default/${name}`],
        cluster: "prod",
      };
      const phase = chance(revision) < 0.05 ? "failed" : "succeeded";
      const at = startedAt + (20 + (index % 200)) * SECOND;
      return [
        { ...common, phase: "running", at: startedAt },
        { ...common, phase, at, message: "successfully synced (all tasks run)" },
      ];
    }).flat();
    const subject = subjectOf(events[0]);
    for (const event of events)
      yield ["deployment_events", subject, "prod", hex([subject, event.at], 24), event.at, JSON.stringify(event)];
    for (const record of fold(events)) {
      const json = JSON.stringify({ ...record, attempt: undefined });
      yield ["deployments", record.id, subject, "prod", name, record.startedAt, json, json];
    }
  }

  /** Of every ten applications, two deploy from CI, and one has a Rollout as well as its Argo CD Application. */
  function* rows() {
    yield* history();
    yield* incidents(2000 * share);
    yield* audit(100_000 * share);
    yield* deployments("generic", BUSIEST, ofBusiest);
    for (let index = 0; index < APPLICATIONS; index++) {
      yield* deployments(index % 10 < 2 ? "generic" : "argocd", `service-${index}`, each);
      if (index % 10 === 9) yield* deployments("rollouts", `service-${index}`, each);
    }
  }
  // A Rollout counts through its sync.
  return { components, rows, counted: ofBusiest + APPLICATIONS * each };
}

const FORMAT_1_JOURNAL = `
  import { DurableObject } from "cloudflare:workers";
  export class Journal extends DurableObject {
    write({ schema, rows = [] }) {
      const { sql, kv } = this.ctx.storage;
      if (schema) sql.exec(schema);
      kv.put("formatVersion", 1);
      for (const [table, ...values] of rows)
        sql.exec("INSERT INTO " + table + " VALUES (" + values.map(() => "?") + ")", ...values);
      sql.exec("DELETE FROM deployment_backlog");
    }
  }
  export default {
    async fetch(request, env) {
      await env.JOURNAL.getByName("journal").write(await request.json());
      return new Response();
    },
    scheduled() {},
  };`;

/** Makes a data folder with the released schema of format 1, and these rows as `[table, ...values]`. */
export async function writeFormat1Folder(dataDir, rows) {
  const worker = {
    ...(await workerOptions(runtimeOptions({}))),
    modules: [{ type: "ESModule", path: "/index.js", contents: FORMAT_1_JOURNAL }],
    durableObjects: { JOURNAL: { className: "Journal", useSQLite: true } },
  };
  const lamp = await startFleetlamp({ dataDir }, worker);
  try {
    await lamp.post("/api/write", { schema: readFileSync("test/formats/1/journal.sql", "utf8") });
    let batch = [];
    for (const row of rows) {
      if (batch.push(row) < 5000) continue;
      await lamp.post("/api/write", { rows: batch });
      batch = [];
    }
    await lamp.post("/api/write", { rows: batch });
  } finally {
    await lamp.close();
  }
}
