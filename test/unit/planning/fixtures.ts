import { makeNodePool as poolManifest } from "../../../cli/demo/capacity/karpenter-objects.ts";
import { makeAutoscalerStatus as statusManifest } from "../../../cli/demo/capacity/reports.ts";
import { fit } from "../../../shared/planning/fit.ts";
import { readManifest } from "../../../shared/planning/manifest/manifest.ts";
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
