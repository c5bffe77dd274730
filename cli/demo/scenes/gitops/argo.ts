import { toEvent } from "../../../../shared/deployments/event.ts";
import { fold } from "../../../../shared/deployments/fold.ts";
import { argocdWebhook } from "../../../../shared/deployments/senders/argocd.ts";
import type { BackupRow } from "../../../../shared/lib/backup-format.ts";
import { MINUTE, SECOND } from "../../../../shared/lib/time.ts";
import { application, commit, type Sync } from "../../gitops-objects.ts";
import type { DemoFleet } from "../../scene.ts";
import { chance, releaseTimes, type Sender, webhook } from "./sender.ts";

const DESTINATIONS = [
  { cluster: "prod-eu", region: "eu", alias: "eks-eu-1" },
  { cluster: "prod-us", region: "us", alias: "eks-us-1" },
  { cluster: "prod-ap", region: "ap", alias: "gke-ap-1" },
] as const;

/** Each service, and the share of working days on which it is released. */
const SERVICES = { storefront: 0.8, catalog: 0.5, checkout: 0.4, search: 0.25, payments: 0.2 };

const FAILURES = [
  'one or more synchronization tasks completed unsuccessfully, reason: Job "migrate" has reached the specified backoff limit',
  'one or more objects failed to apply, reason: admission webhook "images.example.com" denied the request: the image is not signed',
];

/** An Application on the hub for each service in each region. It syncs whenever its workload's image changes. */
export function argoSyncs(fleet: DemoFleet): Sender {
  const post = webhook(fleet, "argo", "argocd");
  const applications = DESTINATIONS.flatMap(({ cluster, region, alias }, wave) => {
    Object.assign(fleet.config.clusters.find(({ name }) => name === cluster) ?? {}, { aliases: [alias] });
    return Object.entries(SERVICES).map(([service, share]) => {
      const app = fleet.clusters[cluster].app(service);
      const manifest = (syncs: Sync[]) =>
        application(`${service}-${region}`, {
          syncs,
          destination: { name: alias, namespace: "shop" },
          health: app.spec.crashing ? "Degraded" : app.settled ? "Healthy" : "Progressing",
          resources: [{ group: "apps", kind: "Deployment", namespace: "shop", name: service }],
        });
      const syncs = releaseTimes(service, share, fleet.startedAt).flatMap((time) => pastSyncs(service, time, wave));
      fleet.clusters.platform.api.apply(manifest(syncs));
      return { cluster, app, manifest, syncs, image: app.spec.image };
    });
  });

  return {
    past: applications.flatMap(({ manifest, syncs }) => syncs.map((sync) => post(manifest([sync])))),
    landings: applications.flatMap(({ cluster, manifest, syncs }) =>
      syncs.flatMap((sync) => landedRows(manifest([sync]), cluster, fleet.startedAt)),
    ),
    tick: ({ now }) =>
      applications.flatMap((state) => {
        const { app, manifest, syncs } = state;
        const open = syncs.find(({ finishedAt }) => finishedAt === undefined);
        const ends = open !== undefined && app.settled;
        const begins = open === undefined && state.image !== app.spec.image;
        if (ends) open.finishedAt = now;
        if (begins) {
          state.image = app.spec.image;
          syncs.push({ revisions: revisionsOf(app.spec.name, state.image), startedAt: now });
        }
        const current = manifest(syncs);
        fleet.clusters.platform.api.apply(current);
        return ends || begins ? [post(current)] : [];
      }),
  };
}

function landedRows(body: object, cluster: string, now: number): BackupRow[] {
  const records = fold(argocdWebhook(body).map((report) => toEvent(report, cluster, now)));
  return records
    .filter(({ phase }) => phase === "succeeded")
    .map(({ id, finishedAt = now }) => {
      const landing = { state: "landed", at: finishedAt + 45 * SECOND, heardAt: finishedAt };
      return { table: "landings", row: { id, checked_in: null, body: JSON.stringify(landing) } };
    });
}

/** Payments takes its chart from one repository and its values from another. */
const revisionsOf = (service: string, ...parts: unknown[]) =>
  service === "payments" ? ["4.2.1", commit(service, ...parts)] : [commit(service, ...parts)];

/** A release reaches the regions one after another. Now and then a sync fails, and a fix follows. */
function pastSyncs(service: string, time: number, wave: number): Sync[] {
  const sync = (startedAt: number, ...parts: unknown[]): Sync => ({
    revisions: revisionsOf(service, time, ...parts),
    startedAt,
    finishedAt: startedAt + Math.round(25 + 110 * chance(service, startedAt)) * SECOND,
  });
  const first = sync(time + wave * 25 * MINUTE);
  if (chance("fails", service, time, wave) > 0.07) return [first];
  const fixedAt = first.startedAt + Math.round(12 + 70 * chance("fix", time)) * MINUTE;
  return [{ ...first, phase: "Failed", message: FAILURES[wave % FAILURES.length] }, sync(fixedAt, "fix")];
}
