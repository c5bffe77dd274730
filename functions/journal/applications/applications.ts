import { RpcTarget } from "cloudflare:workers";
import { isAwaitingRead, landingIn, selectClusters, worstLanding } from "../../../shared/applications/landing.ts";
import type {
  Application,
  ApplicationLanding,
  ApplicationQuery,
  LandingQuery,
} from "../../../shared/applications/model.ts";
import { describeApplication } from "../../../shared/applications/overview.ts";
import { hasDirectAccess } from "../../../shared/config/config.ts";
import { unique } from "../../../shared/lib/collections.ts";
import { decodeCursor, type Page, toPage } from "../../../shared/lib/paging.ts";
import { iso, parseTime, SECOND } from "../../../shared/lib/time.ts";
import { summariseFleet } from "../../../shared/status/fleet.ts";
import type { Evaluator } from "../evaluator.ts";
import type { WorkloadStore } from "./workloads.ts";

/** While someone waits for a landing, its clusters are read again about this long after each read. */
const READ_AGAIN_AFTER = 3 * SECOND;

/** Answers what runs where, and whether a revision has landed, from the stored states of the workloads. */
export class Applications extends RpcTarget {
  constructor(
    private readonly workloads: WorkloadStore,
    private readonly evaluator: Evaluator,
  ) {
    super();
  }

  list(query: ApplicationQuery): Page<Application> {
    const names = this.workloads.names(query, query.cursor ? decodeCursor(query.cursor) : "");
    const { items, page } = toPage(names, query.limit, (name) => name);
    const freshness = this.workloads.freshness(Date.now());
    return {
      items: items.map((name) => describeApplication(name, this.workloads.ofApplication(name), freshness)),
      page,
    };
  }

  /** `toRead` names the clusters whose next read the caller is waiting for. */
  landing(name: string, query: LandingQuery): { landing: ApplicationLanding; toRead: string[] } {
    const now = Date.now();
    const since = parseTime(query.since);
    const freshness = this.workloads.freshness(now);
    const { config, reports, isCaughtUp } = freshness;
    const byCluster = this.workloads.ofApplication(name);
    const direct = config.clusters.filter(hasDirectAccess).map((cluster) => cluster.name);
    // A cluster whose workloads are still being read may turn out to run the application.
    const beingRead = direct.filter((cluster) => !isCaughtUp(cluster) && reports.get(cluster)?.error === undefined);
    const chosen =
      query.clusters === undefined
        ? unique([...byCluster.keys(), ...beingRead])
        : selectClusters(query.clusters, summariseFleet(this.evaluator.fleet(now)));

    const revisions = query.revision === undefined ? undefined : [query.revision];
    const clusters = chosen.sort().map((cluster) => ({
      cluster,
      ...landingIn({ cluster, workloads: byCluster.get(cluster) ?? [], revisions, since }, freshness),
    }));
    const state = worstLanding(clusters)?.state ?? "pending";
    const reason = clusters.length === 0 ? `No cluster runs an application named "${name}" yet` : undefined;

    const awaited = clusters.flatMap(({ cluster, state, reason = "" }) => {
      const homes = byCluster.get(cluster)?.flatMap(({ managers }) => managers.map(({ home }) => home)) ?? [];
      const isAwaited = since === undefined ? isAwaitingRead(reason) : state !== "landed";
      return isAwaited ? [cluster, ...homes] : [];
    });
    const toRead = unique(awaited).filter((cluster) => {
      const readAt = reports.get(cluster)?.at;
      return readAt !== undefined && (readAt < Math.min(since ?? 0, now) || now - readAt >= READ_AGAIN_AFTER);
    });
    return { landing: { state, reason, clusters, at: iso(now) }, toRead };
  }
}
