import { setTimeout as sleep } from "node:timers/promises";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeNode, makeWorkload } from "../../cli/demo/objects.ts";
import { MINUTE, SECOND } from "../../shared/lib/time.ts";
import { count, median, repeat, report, time } from "./figures.ts";
import { startWorkerd, using } from "./workerd.ts";

const CLUSTERS = 200;
/** A third of the default, and shorter than `requestTimeout`, so that a hang outlasts it. */
const REFRESH = 20 * SECOND;
const ROUNDS = 3;
const LATE = 1.1 * REFRESH;

/** Two hundred small clusters. The baseline is the same fleet with none hanging. */
export async function fleet() {
  for (const hanging of [0, 20]) {
    const { fewest, longest } = await observe(hanging);
    const measured = `each of the other ${CLUSTERS - hanging} was read ${fewest} times or more, at most ${time(longest)} apart`;
    report(`${hanging} hanging`, measured, {
      target: `every ${time(REFRESH)}, within 10%`,
      holds: fewest >= ROUNDS && longest <= LATE,
    });
  }
}

/** Five hundred small clusters that are all due at once, as after a start. The baseline is an even spread. */
export const spread = () =>
  using(startFakeCluster(), (server) => {
    server.apply(makeNode("a"), makeWorkload("web", { nodes: ["a"], replicas: 30 }));
    const starts = [];
    server.intercept(({ url }) => url === "/version" && starts.push(Date.now()) < 0);
    const clusters = Array.from({ length: 500 }, (_, n) => ({ name: `cluster-${n}`, url: server.url, token: "bench" }));
    return using(startWorkerd({ config: { clusters } }), async (workerd) => {
      await (await workerd.miniflare.getWorker()).scheduled();
      const [files, waits] = [[], []];
      for (const until = Date.now() + 2 * MINUTE; Date.now() < until; await sleep(500)) {
        waits.push((await workerd.measure(() => workerd.visit("/api/status"))).wall);
        files.push(workerd.openFiles());
      }
      const WINDOW = 6 * SECOND;
      const busiest = Math.max(...starts.map((from) => starts.filter((at) => at >= from && at < from + WINDOW).length));
      const even = (clusters.length * WINDOW) / MINUTE;
      report(`The busiest ${time(WINDOW)}`, `${busiest} of ${starts.length} refreshes began, against ${even} if even`, {
        target: "at most twice that",
        holds: busiest <= 2 * even && starts.length >= clusters.length,
      });
      report("Open files", `at most ${count(Math.max(...files))}`);
      report("A visitor's wait", `${time(median(waits))} at the median, and at most ${time(Math.max(...waits))}`);
    });
  });

async function observe(hanging) {
  const servers = await repeat(CLUSTERS, () => startFakeCluster());
  const nodes = ["a", "b", "c"];
  for (const server of servers)
    server.apply(
      nodes.map((name) => makeNode(name)),
      makeWorkload("web", { nodes, replicas: 30 }),
    );
  const clusters = servers.map(({ url }, n) => ({
    name: `cluster-${n}`,
    publicName: `Site ${n}`,
    url,
    token: "bench",
  }));
  const hangs = (n) => n % 10 === 0 && n / 10 < hanging;
  for (const server of servers.filter((_, n) => hangs(n))) server.intercept(() => true);

  const readAt = new Map(clusters.filter((_, n) => !hangs(n)).map(({ name }) => [name, new Set()]));
  await using(startWorkerd({ config: { refresh: `${REFRESH / SECOND}s`, clusters } }), async (workerd) => {
    await (await workerd.miniflare.getWorker()).scheduled();
    // First refreshes are spread over one interval, so the last cluster begins its last round as `ROUNDS` of them end.
    for (const until = Date.now() + (ROUNDS + 0.3) * REFRESH; Date.now() < until; await sleep(2 * SECOND)) {
      for (const { name, asOf } of await summariesOf(workerd)) if (asOf) readAt.get(name).add(Date.parse(asOf));
    }
  }).finally(() => Promise.all(servers.map((server) => server.close())));

  const times = [...readAt.values()].map((set) => [...set]);
  return {
    fewest: Math.min(...times.map(({ length }) => length)),
    longest: Math.max(...times.flatMap((all) => all.slice(1).map((at, n) => at - all[n]))),
  };
}

async function summariesOf(workerd, cursor) {
  const { items, page } = await workerd.get(`/api/clusters?limit=100${cursor ? `&cursor=${cursor}` : ""}`);
  return page.hasMore ? [...items, ...(await summariesOf(workerd, page.nextCursor))] : items;
}
