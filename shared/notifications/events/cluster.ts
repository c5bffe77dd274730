import type { Description } from "./description.ts";

interface ClusterChange {
  cluster: string;
  error?: string;
  /** The ids of the components that have a target in the cluster. */
  components?: string[];
}

export const clusterProblemKey = (cluster: string): string => `cluster/${cluster}`;

const clusterPath = (cluster: string): string => `/ops/cluster?name=${encodeURIComponent(cluster)}`;

export const describeUnobserved = ({ cluster, error = "", components }: ClusterChange): Description => ({
  headline: `Cannot observe cluster ${cluster}`,
  body: error,
  facts: [],
  tone: "minor",
  path: clusterPath(cluster),
  components,
  problem: { key: clusterProblemKey(cluster), open: true },
});

export const describeObserved = (change: ClusterChange): Description => ({
  ...describeUnobserved(change),
  headline: `Observing cluster ${change.cluster} again`,
  body: "",
  tone: "good",
  problem: { key: clusterProblemKey(change.cluster), open: false },
});
