import { revisionsOfImage } from "../deployments/revisions.ts";
import { isDefined, sortBy, unique } from "../lib/collections.ts";
import { iso } from "../lib/time.ts";
import { type FleetReads, landingIn, type ManagedWorkload, serving } from "./landing.ts";
import type { Application, ApplicationInCluster } from "./model.ts";

const MOST_LISTED = 20;

/** What an application runs in each cluster, and which clusters lag. */
export function describeApplication(
  name: string,
  byCluster: ReadonlyMap<string, readonly ManagedWorkload[]>,
  freshness: FleetReads,
): Application {
  const clusters = [...byCluster].map(([cluster, all]): ApplicationInCluster => {
    const workloads = sortBy(serving(all), ({ ref }) => Number(ref.name !== name));
    const images = unique(workloads.flatMap((workload) => workload.images));
    const synced = unique(workloads.flatMap(({ managers }) => managers.flatMap(({ applied }) => applied)));
    return {
      cluster,
      images,
      revision: images[0] && revisionsOfImage(images[0])[0],
      synced: synced.length > 0 ? synced : undefined,
      ...landingIn({ cluster, workloads }, freshness),
      since: iso(sortBy(workloads.map(({ changedAt }) => changedAt).filter(isDefined), (at) => -at)[0]),
      workloads: workloads.slice(0, MOST_LISTED).map(({ ref }) => ref),
    };
  });
  const [latest] = clusters.toSorted((a, b) => compareAge(b, a));
  const isBehind = (each: ApplicationInCluster) =>
    latest !== undefined && each.revision !== latest.revision && compareAge(each, latest) < 0;
  return { name, clusters: clusters.map((each) => ({ ...each, behind: isBehind(each) || undefined })) };
}

const versionOf = (revision = "") => /^v?(\d+(\.\d+)+)/.exec(revision)?.[1];

/** Version numbers order themselves, so a cluster that was rolled back is behind. Other tags go by when they came. */
function compareAge(a: ApplicationInCluster, b: ApplicationInCluster): number {
  const [first, second] = [versionOf(a.revision), versionOf(b.revision)];
  const byVersion = first && second ? first.localeCompare(second, "en", { numeric: true }) : 0;
  return byVersion || (a.since && b.since ? Date.parse(a.since) - Date.parse(b.since) : 0);
}
