import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listenOnLoopback } from "../../cli/demo/loopback.ts";
import { sumBy } from "../../shared/lib/collections.ts";
import { MINUTE } from "../../shared/lib/time.ts";
import { startCommand } from "../support/process.ts";
import { median, repeat, report, size, time } from "./figures.ts";
import { compareRates } from "./load.ts";
import { childrenOf, cpuOf, inFolder, until, using } from "./workerd.ts";

const MOST_RESIDENT = 200e6;
const OF_THE_CONNECTION = ["connection", "date", "keep-alive", "transfer-encoding"];

const familyOf = (pid) => [pid, ...childrenOf(pid)];

const residentOf = (pid) => 1024 * Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);

/** Counts the CPU of a process and of its children. */
const measuring = (pid) => async (work) => {
  const cpu = () => sumBy(familyOf(pid), cpuOf);
  const [startedAt, cpuBefore] = [performance.now(), cpu()];
  await work();
  return { wall: performance.now() - startedAt, cpu: cpu() - cpuBefore };
};

/** A Node server that gives one answer from a constant. */
async function startBare(answer) {
  const headers = Object.fromEntries([...answer.headers].filter(([name]) => !OF_THE_CONNECTION.includes(name)));
  const child = spawn(process.execPath);
  child.stdin.end(`
    const [headers, body] = [${JSON.stringify(headers)}, Buffer.from(${JSON.stringify(await answer.text())})];
    const server = require("node:http").createServer((_, response) => response.writeHead(200, headers).end(body));
    server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));`);
  const [port] = await once(child.stdout, "data");
  return { url: `http://127.0.0.1:${Number(port)}`, measure: measuring(child.pid), close: () => child.kill() };
}

function reportResident(when, pid) {
  const resident = sumBy(familyOf(pid), residentOf);
  const figures = `${size(resident)}, ${size(residentOf(pid))} of it in Node`;
  report(`Resident, ${when}`, figures, { target: size(MOST_RESIDENT), holds: resident <= MOST_RESIDENT });
}

async function measureServe(running) {
  const { url, pid } = running;
  const read = (path) => fetch(url + path, { headers: { "Accept-Encoding": "identity" } });
  await until(async () => (await (await read("/api/status")).json()).status === "operational");
  await sleep(MINUTE);
  reportResident("after a minute", pid);

  const ours = { url, measure: measuring(pid) };
  for (const path of ["/api/status", "/"]) {
    const answer = await read(path);
    const work = `${path} (${size(Number(answer.headers.get("Content-Length")))})`;
    await using(startBare(answer), (bare) => compareRates(work, { ours, bare, path, connections: 16, least: 0.5 }));
  }
  reportResident("straight after that load", pid);

  // An operator's requests are never answered from the cache, so the slowest shows how long a reload holds them.
  const waits = await repeat(5, async (round) => {
    process.kill(pid, "SIGHUP");
    let longest = 0;
    while (running.output().split("Reloaded").length < round + 2) {
      const sentAt = performance.now();
      await (await running.fetch("/api/status")).text();
      longest = Math.max(longest, performance.now() - sentAt);
    }
    return longest;
  });
  report("A request's longest wait during a reload", time(median(waits)));
}

/** The built command, as it is run on a machine of one's own, with twenty HTTP checks. */
export const serve = () =>
  inFolder((cwd) =>
    using(
      listenOnLoopback((_, response) => response.end()),
      (service) => {
        const check = (_, n) => ({ name: `service-${n}`, targets: [{ http: `${service.url}/${n}` }] });
        writeFileSync(join(cwd, "fleetlamp.yaml"), JSON.stringify({ components: Array.from({ length: 20 }, check) }));
        return using(startCommand(["serve"], { cwd }), measureServe);
      },
    ),
  );
