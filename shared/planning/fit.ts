import { sortBy } from "../lib/collections.ts";
import type { Inventory } from "../resources/inventory.ts";
import { admissionDoubts, admit, runningRevisions } from "./admission.ts";
import { growthOf } from "./growth.ts";
import type { Template } from "./manifest/template.ts";
import type { ClusterFit, Fit } from "./model.ts";
import { allot } from "./scheduling/allot.ts";
import { clusterOf } from "./scheduling/cluster.ts";
import { clusterDoubts, listDoubts, placementDoubts } from "./scheduling/doubts.ts";
import { Layout } from "./scheduling/layout.ts";
import { Neighbours } from "./scheduling/neighbours.ts";

/** How many more replicas the scheduler would place today, without preempting any pod. */
export function fit(template: Template, inventory: Inventory): Fit {
  const { kind, namespace, name, replicas } = template;
  const cluster = clusterOf(inventory);
  const layout = new Layout(cluster, new Neighbours(cluster));
  const shape = admit(template, cluster);

  const asNew = allot(shape, layout, kind === "DaemonSet");
  const asRunning = runningRevisions(template, shape, cluster).map((one) => allot(one, layout, kind === "DaemonSet"));
  const best = asRunning.reduce((a, b) => (b.replicas > a.replicas ? b : a), asNew);
  const unmodelled = listDoubts(
    { several_topology_keys: best.severalKeys, revision: asRunning.some((one) => one.replicas !== asNew.replicas) },
    placementDoubts(shape.placement),
    admissionDoubts(template, inventory),
    clusterDoubts(layout),
  );
  const nodes = best.slots.map(({ host, ...slot }) => ({ name: host.node.name, ...slot }));
  return {
    workload: { kind, namespace, name, replicas, requests: shape.requests },
    replicas: best.replicas,
    certainty: unmodelled.length > 0 ? "upper_bound" : "exact",
    nodes: sortBy(nodes, (node) => -node.replicas),
    unmodelled,
    growth: kind === "DaemonSet" ? undefined : growthOf(shape, layout),
  };
}

/** A sort key for the fleet. Room that was seen long ago comes after room that is there now. */
export function roomiestFirst(answer: ClusterFit): string {
  if ("error" in answer) return `2 ${answer.cluster}`;
  const rank = String(Math.max(0, Number.MAX_SAFE_INTEGER - answer.replicas)).padStart(16, "0");
  return `${Number(answer.stale)} ${rank} ${answer.cluster}`;
}
