import { makeNodePool as poolManifest } from "../../../cli/demo/capacity/karpenter-objects.ts";
import { makeAutoscalerStatus as statusManifest } from "../../../cli/demo/capacity/reports.ts";
import { isDomainError } from "../../../shared/lib/errors.ts";
import { fit } from "../../../shared/planning/fit.ts";
import { readManifest } from "../../../shared/planning/manifest/manifest.ts";
import { clusterScenario } from "../../../shared/planning/scenarios/cluster-scenario.ts";
import { counterpartsOf } from "../../../shared/planning/scenarios/failover.ts";
import { fleetScenario } from "../../../shared/planning/scenarios/fleet.ts";
import { readScenario } from "../../../shared/planning/scenarios/steps.ts";
import { workloadSizes } from "../../../shared/planning/scenarios/workloads.ts";
import { clusterOf } from "../../../shared/planning/scheduling/cluster.ts";
import { inventoryOf } from "../../support/inventory.ts";

export const ZONE = "topology.kubernetes.io/zone";
export const HOSTNAME = "kubernetes.io/hostname";
export const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";

export const read = (text, query?) => readManifest(Buffer.from(text), query);

/** A workload labelled `app: web`, whose pods ask for one core. */
export function web(spec = {}, kind = "Deployment") {
  const containers = [{ name: "web", image: "web", resources: { requests: { cpu: "1" } } }];
  const template = { metadata: { labels: { app: "web" } }, spec: { containers, ...spec } };
  const head = { kind, metadata: { name: "web" } };
  if (kind !== "Job")
    return { apiVersion: "apps/v1", ...head, spec: { selector: { matchLabels: { app: "web" } }, template } };
  Object.assign(template.spec, { restartPolicy: "Never" });
  return { apiVersion: "batch/v1", ...head, spec: { template } };
}

export const fitOf = (manifest, objects, coverage?) =>
  fit(read(JSON.stringify(manifest)), inventoryOf(objects, coverage));

export const apartBy = (topologyKey, matchLabels: object = { app: "web" }, more = {}) => ({
  affinity: { podAntiAffinity: { [REQUIRED]: [{ topologyKey, labelSelector: { matchLabels }, ...more }] } },
});

export const spreadBy = (keys, matchLabels: object = { app: "web" }, more = {}) => ({
  topologySpreadConstraints: keys.map((topologyKey) => ({
    topologyKey,
    maxSkew: 1,
    whenUnsatisfiable: "DoNotSchedule",
    labelSelector: { matchLabels },
    ...more,
  })),
});

export const DAEMON_SET = {
  apiVersion: "apps/v1",
  kind: "DaemonSet",
  metadata: { name: "logs", namespace: "default" },
};

export const nodePool = (name, limits?, provisioned?, more?) => poolManifest(name, { limits, provisioned, ...more });

/** The cluster autoscaler's status for GKE pools, from their greatest sizes by name. */
export function autoscalerStatus(maxSizes) {
  const groups = Object.entries(maxSizes).map(([name, max]) => ({ name: `gke-${name}-grp`, nodes: 1, min: 0, max }));
  return statusManifest(groups, 0);
}

export const inGkePool = (name) => ({ labels: { "cloud.google.com/gke-nodepool": name } });

/** Asks a scenario of inventories, by cluster name, as the route asks the Collectors. */
export async function askFleet(scenario, inventories, { stale = false } = {}) {
  async function reply(cluster, answer) {
    try {
      return { asOf: "2026-01-05T09:30:00.000Z", stale, ...answer(inventories[cluster]) };
    } catch (error) {
      if (isDomainError(error)) return { error: error.message };
      throw error;
    }
  }
  const sizes = (inventory) => workloadSizes(clusterOf(inventory));
  return fleetScenario(readScenario(typeof scenario === "string" ? scenario : JSON.stringify(scenario)), {
    clusters: Object.keys(inventories).map((name) => ({ name })),
    workloads: (cluster) => reply(cluster, (inventory) => ({ workloads: sizes(inventory) })),
    counterparts: (cluster, lost) => reply(cluster, (inventory) => ({ found: counterpartsOf(lost, sizes(inventory)) })),
    scenario: (cluster, question) => reply(cluster, (inventory) => clusterScenario(question, inventory)),
  });
}
