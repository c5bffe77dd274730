import assert from "node:assert/strict";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { SECOND } from "../../shared/lib/time.ts";
import { count, medians, percent, repeat, report, time } from "./figures.ts";

const ROUNDS = 5;
const ROUND = 2 * SECOND;

/** Keeps `connections` requests in flight for one round. Gives the rate, and workerd's CPU for a thousand. */
async function load(workerd, { path, connections, body, ...options }) {
  const agent = new Agent({ keepAlive: true });
  const until = performance.now() + ROUND;
  let answered = 0;
  async function sendInTurn() {
    while (performance.now() < until) {
      const [response] = await once(request(workerd.url + path, { agent, ...options }).end(body?.()), "response");
      assert.equal(response.statusCode, 200);
      await once(response.resume(), "end");
      answered++;
    }
  }
  const { wall, cpu } = await workerd.measure(() => Promise.all(Array.from({ length: connections }, sendInTurn)));
  agent.destroy();
  return { rate: (answered * SECOND) / wall, cpu: (1000 * cpu) / answered };
}

/** The two take turns, so that whatever else the machine does falls on both. The first round only warms them up. */
export async function compareRates(work, { ours, bare, least, ...traffic }) {
  const [, ...rounds] = await repeat(1 + ROUNDS, async () => [await load(ours, traffic), await load(bare, traffic)]);
  const [own, baseline] = [0, 1].map((side) => medians(rounds.map((round) => round[side])));
  const describe = ({ rate, cpu }) => `${count(rate)} a second, ${time(cpu)} of CPU a thousand`;
  const share = own.rate / baseline.rate;
  report(`${work}, bare`, describe(baseline));
  report(work, `${describe(own)}, ${percent(share)}`, { target: `at least ${percent(least)}`, holds: share >= least });
}
