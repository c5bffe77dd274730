import { formatAmounts, sumResources } from "../../../../shared/kubernetes/amounts.ts";
import { DAY, HOUR, MINUTE } from "../../../../shared/lib/time.ts";
import { pod } from "../../../../shared/resources/pod.ts";
import { type Manifest, timestamp } from "../../kubernetes/manifest.ts";
import { condition, podSpec } from "../../objects.ts";
import type { DemoCluster } from "../../world/cluster.ts";
import { inShop } from "./shop-object.ts";

const cronJob = inShop("batch/v1", "CronJob");
const job = inShop("batch/v1", "Job");
const claim = inShop("v1", "PersistentVolumeClaim");
const resourceQuota = inShop("v1", "ResourceQuota");

/** Nightly jobs and the database's volume. In a faulty shop, last night's export failed. */
export function housekeeping(now: number, isFaulty: boolean): Manifest[] {
  const lastNight = Math.floor((now - 3 * HOUR) / DAY) * DAY + 2 * HOUR;
  const size = { storage: "200Gi" };
  return [
    ...nightly("orders-backup", lastNight, true),
    ...nightly("catalog-export", lastNight, !isFaulty),
    claim(
      "data-orders-db-0",
      { storageClassName: "ssd", accessModes: ["ReadWriteOnce"], resources: { requests: size } },
      { phase: "Bound", capacity: size },
    ),
  ];
}

function nightly(name: string, ranAt: number, succeeded: boolean): Manifest[] {
  const spec = { backoffLimit: 2, template: { spec: podSpec(name, {}) } };
  const endedAt = ranAt + 7 * MINUTE;
  const owner = cronJob(
    name,
    { schedule: "0 2 * * *", jobTemplate: { spec } },
    { lastScheduleTime: timestamp(ranAt), lastSuccessfulTime: timestamp(succeeded ? endedAt : endedAt - DAY) },
  );
  const outcome = succeeded
    ? { succeeded: 1, completionTime: timestamp(endedAt), conditions: [condition("Complete", true)] }
    : { failed: 3, conditions: [condition("Failed", true, "BackoffLimitExceeded", "Three attempts failed")] };
  return [owner, job(`${name}-${ranAt / MINUTE}`, spec, { startTime: timestamp(ranAt), ...outcome }, { owner })];
}

/** Counts the shop's pods, as the quota controller would. */
export function quota({ api }: DemoCluster): Manifest {
  const pods = api
    .list("", "Pod")
    .flatMap((object) => (object.metadata.namespace === "shop" ? (pod.read(object) ?? []) : []));
  const { cpu, memory } = formatAmounts(sumResources(pods.map(({ requests }) => requests)));
  const hard = { "requests.cpu": "32", "requests.memory": "96Gi", pods: "80" };
  return resourceQuota(
    "compute",
    { hard },
    { hard, used: { "requests.cpu": cpu, "requests.memory": memory, pods: String(pods.length) } },
  );
}
