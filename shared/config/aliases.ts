import type { Managed } from "../resources/kind.ts";
import type { ClusterConfig } from "./config.ts";

const normalise = (alias: string) => alias.replace(/\/+$/, "").replace(/:443$/, "").toLowerCase();

const isInCluster = (alias: string) =>
  alias === "in-cluster" || /^https:\/\/kubernetes\.default(\.svc\b.*)?$/.test(alias);

/** The configured cluster that a GitOps destination means. `home` is where the object itself lives, if known. */
export function clusterAt(
  { name, server }: Managed["destination"],
  clusters: readonly ClusterConfig[],
  home?: string,
): string | undefined {
  const wanted = [name, server].flatMap((alias) => (alias ? [normalise(alias)] : []));
  if (home !== undefined && wanted.some(isInCluster)) return home;
  return clusters.find((cluster) =>
    [cluster.name, cluster.url, ...cluster.aliases].some((alias) => alias && wanted.includes(normalise(alias))),
  )?.name;
}
