import { setTimeout as sleep } from "node:timers/promises";
import { listenOnLoopback } from "../../cli/demo/loopback.ts";
import { MINUTE, SECOND } from "../../shared/lib/time.ts";
import { startMetered } from "../support/metered.ts";
import { count, report, time } from "./figures.ts";
import { until, using } from "./workerd.ts";

const CHECKS = 1000;
const HANGING = 300;
/** The default `damping.fail`, and two of the default `refresh`. */
const ALLOWED = 4 * MINUTE;

/** Side by side in the config, so that some Probers get nothing but checks that hang. */
const hangs = (index) => index < HANGING;

/** A large outage, with default timing and with Cloudflare's six connections enforced. It runs in real time. */
export async function checks() {
  let outage = false;
  const blipped = new Set();
  const answer = ({ url }, response) => {
    const index = Number(url.slice(1));
    if (outage && hangs(index)) return;
    // One healthy service in ten answers 500 once during the outage.
    const blips = outage && index % 10 === 0 && !blipped.has(index);
    if (blips) blipped.add(index);
    setTimeout(() => response.writeHead(blips ? 500 : 200).end(), 100);
  };
  await using(listenOnLoopback(answer), (site) => {
    const components = Array.from({ length: CHECKS }, (_, index) => ({
      name: `Service ${index}`,
      targets: [{ http: `${site.url}/${index}` }],
    }));
    return using(startMetered({ config: { components, damping: {} } }), async (lamp) => {
      const statuses = async () => (await lamp.visit("/api/status")).components.map(({ status }) => status);
      await until(async () => (await statuses()).every((status) => status === "operational"));

      // Just after a round, which is the worst moment: a whole refresh passes before the next.
      outage = true;
      const startedAt = Date.now();
      const wronglyShown = new Set();
      let allRedAfter = Number.POSITIVE_INFINITY;
      let unhealthy = 0;
      for (; Date.now() - startedAt < ALLOWED + MINUTE; await sleep(SECOND)) {
        const shown = await statuses();
        for (const [index, status] of shown.entries())
          if (!hangs(index) && status !== "operational") wronglyShown.add(index);
        const allRed = shown.every((status, index) => !hangs(index) || status === "major_outage");
        if (allRed) allRedAfter = Math.min(allRedAfter, Date.now() - startedAt);
        if ((await lamp.request("GET", "/healthz")).status !== 200) unhealthy++;
      }

      const { subrequests, objects } = await lamp.counts();
      report(`${HANGING} of ${count(CHECKS)} checks hang, until the last is red`, time(allRedAfter), {
        target: `at most ${time(ALLOWED)}`,
        holds: allRedAfter <= ALLOWED,
      });
      report(`Healthy ones ever red or grey, of which ${blipped.size} failed once`, count(wronglyShown.size), {
        target: "none",
        holds: wronglyShown.size === 0,
      });
      report("Probers", count(Object.keys(objects).filter((name) => name.startsWith("prober/")).length));
      report("Requests that waited for one of the six connections", count(subrequests.queued));
      report("Times that /healthz failed", count(unhealthy));
    });
  });
}
