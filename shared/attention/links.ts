import { findKinds, KINDS } from "../resources/registry.ts";
import type { CodedFinding } from "./fleet.ts";

function pathOf(page: string, query: Record<string, string | undefined>): string {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value ? `${name}=${encodeURIComponent(value)}` : []));
  return `/ops/${page}?${pairs.join("&")}`;
}

/** The operator page that shows a finding's cause. */
export function causePath(cluster: string, { code, ref, pod, deployment }: CodedFinding): string {
  const capacity = (query = {}) => pathOf("cluster", { name: cluster, ...query });
  const resources = (view?: string) =>
    pathOf("resources", ref && findKinds(KINDS, ref).length > 0 ? { cluster, ...ref } : { cluster, view });
  switch (code) {
    case "cluster_unreachable":
    case "full_soon":
      return capacity();
    case "node_not_ready":
      return ref ? resources() : capacity({ view: "groups" });
    case "workload_unavailable":
      return resources("workloads");
    case "autoscaler_at_max":
      return resources("autoscalers");
    case "quota_exhausted":
      return resources("namespaces");
    case "pods_pending":
      return capacity({ view: "demand", pod });
    case "deployment_failed":
      return pathOf("deployments", { id: deployment });
    case "pool_near_limit":
      return capacity(ref ? { pool: ref.name } : { view: "groups" });
    case "zone_loss_fails":
      return capacity({ view: "resilience" });
  }
}
