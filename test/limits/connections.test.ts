import { expect, onTestFinished, test } from "vitest";
import { listenOnLoopback } from "../../cli/demo/loopback.ts";
import { startFakeParalus } from "../../cli/demo/paralus/server.ts";
import { componentFor, direct, startClusterWithWeb } from "../support/faults.ts";
import { eventually } from "../support/fleetlamp.ts";
import { startMetered } from "../support/metered.ts";

// `startMetered` holds each object to Cloudflare's six connections, and counts the requests that had to wait for one.

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

async function closing(starting) {
  const started = await starting;
  onTestFinished(() => (started.close ?? started.stop)());
  return started;
}

test("checks and Paralus projects that hang fail no healthy check, and one bad answer is checked again", async () => {
  const requests = [];
  const site = await closing(
    listenOnLoopback(({ url }, response) => {
      const isFirstBlip = url === "/blip" && !requests.includes(url);
      requests.push(url);
      if (!url.startsWith("/dead")) response.writeHead(isFirstBlip ? 500 : 200).end();
    }),
  );
  const paralus = await closing(startFakeParalus({ projects: times(8, (index) => `p${index}`) }));
  paralus.intercept(() => true);
  // The healthy ones come last, so they wait for longer than their own timeout.
  const names = [...times(12, (index) => `dead-${index}`), "healthy", "blip"];
  const lamp = await closing(
    startMetered({
      config: {
        refresh: "30m",
        damping: { fail: "1ms", recover: "0s" },
        paralus: paralus.config,
        components: names.map((name) => ({ name, targets: [{ http: `${site.url}/${name}`, timeout: "2s" }] })),
      },
    }),
  );

  await eventually(async () => {
    const { components } = await lamp.visit("/api/status");
    expect(components.map(({ status }) => status)).toEqual([
      ...times(12, () => "major_outage"),
      "operational",
      "operational",
    ]);
  });
  expect(names.map((name) => requests.filter((url) => url === `/${name}`).length)).toEqual([
    ...times(12, () => 2),
    1,
    2,
  ]);
  const affected = (await lamp.visit("/api/incidents")).items.flatMap(({ components }) => components);
  expect(affected.sort()).toEqual(names.slice(0, 12).sort());
  expect((await lamp.counts()).subrequests.queued).toBe(0);
});

test("kinds that hang do not use up the time of a Collector's other kinds", async () => {
  const cluster = await closing(startClusterWithWeb());
  const hanging = new Set();
  cluster.intercept(({ url }) => {
    const [path] = url.split("?");
    if (url.includes("limit=") && !path.endsWith("/deployments") && hanging.size < 7) hanging.add(path);
    return hanging.has(path);
  });
  const config = {
    refresh: "30m",
    requestTimeout: "2s",
    clusters: [direct("prod", cluster)],
    components: [componentFor("prod")],
  };
  const lamp = await closing(startMetered({ config }));

  await eventually(async () => expect(await lamp.statusOf("prod")).toBe("operational"));
  const { coverage } = await lamp.get("/api/clusters/prod");
  expect(coverage.filter(({ state }) => state === "error")).toHaveLength(7);
  expect((await lamp.counts()).subrequests.queued).toBe(0);
});
