import { expect, onTestFinished, test } from "vitest";
import { application } from "../../../cli/demo/gitops-objects.ts";
import { MINUTE } from "../../../shared/lib/time.ts";
import { componentFor, direct, startClusterWithWeb, web } from "../../support/faults.ts";
import { storedRecords } from "../../support/record-store.ts";
import { startRigged } from "../../support/rig.ts";

const START = Date.now() - 30 * MINUTE;
const sync = (minute, phase) => ({
  revisions: [`revision-${minute}`],
  startedAt: START + minute * MINUTE,
  finishedAt: START + (minute + 1) * MINUTE,
  phase,
});

async function start() {
  const cluster = await startClusterWithWeb();
  onTestFinished(cluster.close);
  cluster.apply(application("shop", { syncs: [sync(0)] }));
  const lamp = await startRigged({
    config: { clusters: [direct("prod", cluster)], components: [componentFor("prod")] },
  });
  onTestFinished(lamp.close);
  await lamp.started();

  /** Argo CD keeps no trace of a failed sync once the next has begun, so only the watch events show it. */
  const failThenSucceed = () => {
    cluster.apply(application("shop", { syncs: [sync(0), sync(2, "Failed")] }));
    cluster.apply(application("shop", { syncs: [sync(0), sync(4)] }));
  };
  const phases = async () => (await lamp.get("/api/deployments?application=shop")).items.map(({ phase }) => phase);
  return { cluster, lamp, failThenSucceed, phases };
}

test("a refresh is committed while the Journal is down, and its events are sent when it is back", async () => {
  const { cluster, lamp, failThenSucceed, phases } = await start();
  await lamp.break("journal");
  failThenSucceed();
  cluster.apply(web(1));
  await lamp.round();
  expect(JSON.stringify(await storedRecords(lamp, "prod"))).toContain("revision-4");

  // With the cluster gone, the events can only come from the Collector's own storage.
  await cluster.stop();
  await lamp.break();
  await lamp.round();
  expect(await phases()).toEqual(["succeeded", "failed", "succeeded"]);
});

test("changes whose events could not be derived are kept, and status is reported meanwhile", async () => {
  const { cluster, lamp, failThenSucceed, phases } = await start();
  await lamp.sql("prod", "ALTER TABLE destinations RENAME TO hidden");
  failThenSucceed();
  cluster.apply(web(0));
  await lamp.round();
  expect([await phases(), await lamp.statusOf("prod")]).toEqual([["succeeded"], "major_outage"]);

  await lamp.sql("prod", "ALTER TABLE hidden RENAME TO destinations");
  await lamp.round();
  expect(await phases()).toEqual(["succeeded", "failed", "succeeded"]);
  expect((await lamp.inspect("prod")).keys).not.toContain("unsent");
});
