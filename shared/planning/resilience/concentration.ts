import { refKey } from "../../kubernetes/object.ts";
import { groupBy, sortBy } from "../../lib/collections.ts";
import { workloadOf } from "../../resources/ownership.ts";
import type { Resilience } from "../model.ts";
import type { Host, SchedulingCluster } from "../scheduling/cluster.ts";
import { wouldMove } from "./loss.ts";

const MAX_WORKLOADS = 100;

/** The workloads with every replica on one node or in one zone. Pods that run to completion are left out. */
export function concentrationOf({
  groups,
  inventory,
}: SchedulingCluster): Pick<Resilience, "singleNode" | "singleZone"> {
  const serving = groups
    .filter((group) => wouldMove(group) && !group.sample.runsOnce)
    .map(({ sample, hosts }) => ({ workload: workloadOf(sample, inventory), hosts }));
  const workloads = [...groupBy(serving, ({ workload }) => refKey(workload)).values()];

  function allIn(placeOf: (host: Host) => string | undefined) {
    const items = workloads.flatMap((parts) => {
      const hosts = parts.flatMap((part) => part.hosts);
      const place = hosts[0] && placeOf(hosts[0]);
      const together = place !== undefined && hosts.every((host) => placeOf(host) === place);
      return together && parts[0] ? [{ workload: parts[0].workload, replicas: hosts.length, place }] : [];
    });
    return { total: items.length, items: sortBy(items, ({ replicas }) => -replicas).slice(0, MAX_WORKLOADS) };
  }

  return { singleNode: allIn(({ node }) => node.name), singleZone: allIn(({ zone }) => zone) };
}
