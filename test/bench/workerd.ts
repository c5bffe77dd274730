import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Miniflare } from "miniflare";
import { sumBy } from "../../shared/lib/collections.ts";
import { clientOf, runtimeOptions } from "../support/fleetlamp.ts";
import { workerOptions } from "../support/runtime.ts";

const ofEachThread = (pid, file) =>
  readdirSync(`/proc/${pid}/task`).map((thread) => readFileSync(`/proc/${pid}/task/${thread}/${file}`, "utf8"));

export const childrenOf = (pid) => ofEachThread(pid, "children").join(" ").split(" ").filter(Boolean);

/** In milliseconds, the collector's and the compiler's threads included. */
export const cpuOf = (pid) => sumBy(ofEachThread(pid, "schedstat"), (line) => Number.parseInt(line, 10)) / 1e6;

/** The classes that the config names and a bare Worker has no use for. workerd warns of each that is missing. */
export const UNUSED_OBJECTS = "export class Collector {} export class Prober {} export class Subscribers {}";

/** The built Worker, or `script` in its place. No cron runs, so it does only what it is asked to. */
export async function startWorkerd({ script, inspect, dataDir, ...options }) {
  const worker = { ...(await workerOptions(runtimeOptions(options))), unsafeInspectorProxy: inspect };
  const others = childrenOf("self");
  const miniflare = new Miniflare({
    host: "127.0.0.1",
    port: 0,
    cf: false,
    inspectorPort: inspect ? 0 : undefined,
    durableObjectsPersist: dataDir && join(dataDir, "objects"),
    workers: [script ? { ...worker, modules: [{ type: "ESModule", path: "/index.js", contents: script }] } : worker],
  });
  const { origin } = await miniflare.ready;
  const pid = childrenOf("self").find((child) => !others.includes(child));

  async function measure(work) {
    const [startedAt, cpuBefore] = [performance.now(), cpuOf(pid)];
    const result = await work();
    return { wall: performance.now() - startedAt, cpu: cpuOf(pid) - cpuBefore, result };
  }

  /** Waits until the Worker has finished what it does in the background. */
  async function settle() {
    while ((await measure(() => sleep(2000))).cpu > 30);
  }

  return {
    ...clientOf(origin),
    miniflare,
    source: worker.modules[0].contents,
    measure,
    /** In milliseconds. Requests wait for this thread alone. */
    mainThreadCpu: () => Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, "utf8"), 10) / 1e6,
    kill: () => process.kill(Number(pid), "SIGKILL"),
    settle,
    openFiles: () => readdirSync(`/proc/${pid}/fd`).length,
    close: () => miniflare.dispose(),
  };
}

/** Closes what was started, whatever becomes of the work. */
export async function using(starting, work) {
  const started = await starting;
  try {
    return await work(started);
  } finally {
    await (started.close ?? started.stop)();
  }
}

export async function until(holds) {
  for (const deadline = Date.now() + 120_000; !(await holds()); await sleep(200)) {
    if (Date.now() > deadline) throw new Error(`This never came true: ${holds}`);
  }
}

export function inFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), "fleetlamp-bench-"));
  return work(folder).finally(() => rmSync(folder, { recursive: true, force: true }));
}
