import { isDefined, sortBy, sumBy, unique } from "../../lib/collections.ts";
import { cached } from "../../lib/memoize.ts";
import { autoscalerStatus } from "../../resources/autoscaler-status.ts";
import type { Inventory } from "../../resources/inventory.ts";
import type { NodePool } from "../../resources/karpenter/kinds.ts";
import { type Node, node } from "../../resources/node.ts";
import { observed } from "../../resources/observed.ts";
import { membershipOf } from "../karpenter/membership.ts";
import { POOL_LABEL } from "../labels.ts";
import type { AutoscalerGroup, Manager } from "../model/overview.ts";
import { type AutoscalerReport, parseAutoscalerReport } from "./autoscaler-report.ts";

interface Platform {
  name: string;
  label: string;
  prefix: string;
  /** Defaults to the cluster autoscaler. */
  manager?: Manager;
  /** Radar's capacity contract lists this platform's matching of groups to nodes as validated. */
  validated?: boolean;
}

export const KARPENTER: Platform = {
  name: "karpenter",
  label: POOL_LABEL,
  prefix: "karpenter-nodepool",
  manager: "karpenter",
  validated: true,
};

const PLATFORMS: Platform[] = [
  {
    name: "gke",
    label: "cloud.google.com/gke-nodepool",
    prefix: "gke-nodepool",
    manager: "gke_autoscaler",
    validated: true,
  },
  { name: "eks", label: "eks.amazonaws.com/nodegroup", prefix: "eks-nodegroup", validated: true },
  { name: "aks", label: "kubernetes.azure.com/agentpool", prefix: "aks-agentpool", manager: "aks_autoscaler" },
  { name: "kops", label: "kops.k8s.io/instancegroup", prefix: "kops-instancegroup" },
  { name: "doks", label: "doks.digitalocean.com/node-pool", prefix: "doks-nodepool" },
  { name: "ack", label: "alibabacloud.com/nodepool-id", prefix: "ack-nodepool" },
  { name: "lke", label: "lke.linode.com/pool-id", prefix: "lke-pool" },
  { name: "scaleway", label: "k8s.scaleway.com/pool-name", prefix: "scaleway-pool" },
];

export interface NodeGroup {
  id: string;
  name: string;
  platform: Platform;
  nodes: Node[];
  pool?: NodePool;
  /** The autoscaler's groups that make up this one. */
  children: AutoscalerGroup[];
}

export interface NodeGroups {
  groups: NodeGroup[];
  unattributed: Node[];
  /** The autoscaler's groups that could not be matched to a node group, because they have no nodes. */
  orphans: AutoscalerGroup[];
  report?: AutoscalerReport;
}

export function nodeGroupsOf(inventory: Inventory, { pools } = membershipOf(inventory)): NodeGroups {
  const groups = new Map<string, NodeGroup>();
  const groupFor = (platform: Platform, name: string) =>
    cached(groups, `${platform.prefix}/${name}`, (id) => ({ id, name, platform, nodes: [], children: [] }));

  const groupByNode = new Map<Node, NodeGroup | undefined>();
  for (const { pool, nodes } of pools.values()) {
    const group = Object.assign(groupFor(KARPENTER, pool.name), { pool });
    for (const member of nodes) groupByNode.set(member, group);
  }
  const unattributed: Node[] = [];
  for (const member of observed(inventory, node) ?? []) {
    const platform = platformOf(member);
    const group = groupByNode.get(member) ?? (platform && groupFor(platform, member.labels?.[platform.label] ?? ""));
    groupByNode.set(member, group);
    (group?.nodes ?? unattributed).push(member);
  }

  const [status] = observed(inventory, autoscalerStatus) ?? [];
  const report = status && parseAutoscalerReport(status.report);
  const orphans: AutoscalerGroup[] = [];
  for (const child of report?.groups ?? []) (parentOf(child, groupByNode, groups)?.children ?? orphans).push(child);

  return {
    groups: sortBy(
      groups.values(),
      ({ name }) => name,
      ({ id }) => id,
    ),
    unattributed,
    orphans,
    report,
  };
}

function platformOf({ labels = {} }: Node): Platform | undefined {
  if (labels[POOL_LABEL]) return KARPENTER;
  const claimants = PLATFORMS.filter(({ label }) => labels[label]);
  return claimants.length === 1 ? claimants[0] : undefined;
}

const EKS_NAME = /^eks-(.+)-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** GKE truncates the pool's name in its groups' names, so a child is matched through the nodes named after it. */
function parentOf(
  { id }: AutoscalerGroup,
  groupByNode: ReadonlyMap<Node, NodeGroup | undefined>,
  groups: ReadonlyMap<string, NodeGroup>,
): NodeGroup | undefined {
  const prefix = id.replace(/-grp$/, "");
  const namesakes = [...groupByNode.keys()].filter(({ name }) => name.startsWith(prefix));
  const [parent, ...others] = unique(namesakes.map((member) => groupByNode.get(member)));
  if (namesakes.length > 0) return others.length === 0 && parent?.platform !== KARPENTER ? parent : undefined;

  // EKS names its nodes after their addresses, but keeps the whole name of the node group in the scaling group's.
  const eksName = EKS_NAME.exec(id)?.[1];
  return eksName === undefined ? undefined : groups.get(`eks-nodegroup/${eksName}`);
}

export const managerOf = ({ platform, children }: NodeGroup): Manager | undefined =>
  platform === KARPENTER || children.length > 0 ? (platform.manager ?? "cluster_autoscaler") : undefined;

/** The sum over a group's children, if each of them publishes the figure. */
export function childTotal({ children }: NodeGroup, figure: "minSize" | "maxSize" | "target"): number | undefined {
  const figures = children.map((child) => child[figure]);
  return figures.length > 0 && figures.every(isDefined) ? sumBy(figures, Number) : undefined;
}
