import "../support/no-keep-alive.ts";
import { cpus, loadavg } from "node:os";
import { agent, agentMemory } from "./agent.ts";
import { checks } from "./checks.ts";
import { cost } from "./cost.ts";
import { email } from "./email.ts";
import { fleet, spread } from "./fleet.ts";
import { heap, isolate, scale } from "./scale.ts";
import { serve } from "./serve.ts";
import { serving } from "./serving.ts";
import { sync } from "./sync.ts";
import { webhooks } from "./webhooks.ts";
import { year, yearTenth } from "./year.ts";

const BENCHMARKS = {
  sync,
  scale,
  heap,
  isolate,
  serving,
  serve,
  webhooks,
  fleet,
  spread,
  checks,
  email,
  agent,
  agentMemory,
  year,
  yearTenth,
  cost,
};

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) fail(`There is no benchmark "${unknown}". There are: ${Object.keys(BENCHMARKS).join(", ")}.`);
if (process.platform !== "linux") fail("The benchmarks read CPU time from /proc, so they need Linux.");

// An ordinary exit, so that the control plane is stopped too.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}`);
for (const name of asked.length > 0 ? asked : Object.keys(BENCHMARKS)) {
  console.log(`\n${name} (load average ${loadavg()[0].toFixed(1)})`);
  await BENCHMARKS[name]();
}

function fail(message) {
  console.error(message);
  process.exit(1);
}
