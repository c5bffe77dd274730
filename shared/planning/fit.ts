import { sortBy } from "../lib/collections.ts";
import type { Inventory } from "../resources/inventory.ts";
import { admit, eligibleHosts, quotaChargeOf, runningRevisions, unmodelledInAdmission } from "./admission.ts";
import { addMappedDevices, deviceLimitsOf } from "./devices/limits.ts";
import { growthOf } from "./growth.ts";
import type { Template } from "./manifest/template.ts";
import type { ClusterFit, Fit, ManifestNotes } from "./model.ts";
import { QuotaBudget } from "./quota.ts";
import { clusterOf, type PodProfile } from "./scheduling/cluster.ts";
import { PodIndex } from "./scheduling/pod-index.ts";
import { countReplicas } from "./scheduling/replica-count.ts";
import { Simulation } from "./scheduling/simulation.ts";
import { listUnmodelled, unmodelledInCluster, unmodelledInPlacement } from "./scheduling/unmodelled.ts";

/** How many more replicas the scheduler would place today, without preempting any pod. */
export function fit(template: Template & ManifestNotes, inventory: Inventory): Fit {
  const { kind, namespace, name, replicas, refusals, warnings } = template;
  const cluster = clusterOf(inventory, template);
  const simulation = new Simulation(cluster, new PodIndex(cluster));
  const profile = admit(template, cluster);

  const usesMappedDevices = addMappedDevices(profile, cluster);
  const devices = deviceLimitsOf(template, profile, cluster);
  const count = (one: PodProfile) => countReplicas(one, simulation, kind === "DaemonSet", devices?.on);

  const asNew = count(profile);
  const asRunning = runningRevisions(template, profile, cluster).map(count);
  const best = asRunning.reduce((a, b) => (b.replicas > a.replicas ? b : a), asNew);
  const unmodelled = listUnmodelled(
    { several_topology_keys: best.severalKeys, revision: asRunning.some((one) => one.replicas !== asNew.replicas) },
    { ...unmodelledInPlacement(profile.placement), dynamic_resources: devices?.isUpperBound || usesMappedDevices },
    unmodelledInAdmission(template, inventory),
    unmodelledInCluster(simulation),
  );
  const nodes = best.shares.map(({ host, ...share }) => ({ name: host.node.name, ...share }));
  const limit = new QuotaBudget(inventory).limit(namespace, quotaChargeOf(template, profile, inventory));
  const onNodes = Math.min(best.replicas, devices?.total ?? best.replicas);
  const cap = limit && limit.pods < onNodes ? limit : undefined;
  const room = cap?.pods ?? onNodes;
  const wanted = kind === "DaemonSet" ? eligibleHosts(profile, simulation).length : template.wanted;
  // A DaemonSet that selects no node would run nowhere, which is rarely what its author meant.
  const runsNowhere = kind === "DaemonSet" && wanted === 0;
  return {
    workload: { kind, namespace, name, replicas, requests: profile.requests },
    replicas: room,
    wanted,
    fits: room >= wanted && refusals.length === 0 && !runsNowhere,
    quota: cap?.quota,
    quotaResource: cap?.resource,
    refusals,
    warnings,
    certainty: unmodelled.length > 0 ? "upper_bound" : "exact",
    nodes: sortBy(nodes, (node) => -node.replicas),
    unmodelled,
    growth: kind === "DaemonSet" ? undefined : growthOf(profile, simulation),
  };
}

/** A sort key for the fleet's answers: current ones by room, then stale ones by room, then errors. */
export function roomiestFirst(answer: ClusterFit): string {
  if ("error" in answer) return `2 ${answer.cluster}`;
  const rank = String(Math.max(0, Number.MAX_SAFE_INTEGER - answer.replicas)).padStart(16, "0");
  return `${Number(answer.stale)} ${rank} ${answer.cluster}`;
}
