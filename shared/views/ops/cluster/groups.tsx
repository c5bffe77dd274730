import type { AutoscalerGroup, GroupSummary, OverviewResponse } from "../../../capacity/model/overview.ts";
import type { PoolSummary } from "../../../capacity/model/pools.ts";
import { sumBy } from "../../../collections.ts";
import { Badge } from "../../badge.tsx";
import { plural } from "../../format.ts";
import { Section } from "../kit/page.tsx";
import { url } from "../kit/request.ts";
import { Empty, Loaded, Unobserved } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { useData } from "../kit/use-data.ts";
import type { InCluster } from "../parts/cluster-page.tsx";
import { CutShort } from "../parts/facts.tsx";
import { capacityLink, resourcesLink } from "../parts/links.tsx";
import { Answer } from "../parts/views.tsx";
import { dotted } from "../parts/words.ts";
import { reasonFor } from "./coverage.tsx";
import { requestColumns } from "./ledger.tsx";
import { MANAGER_NAMES } from "./words.ts";

function Trouble({ group, pool }: { group: GroupSummary; pool?: PoolSummary }) {
  if (pool?.ready === false) return <Badge tone="bad">Not ready</Badge>;
  if (pool?.issueCount) return <Badge tone="warn">{plural(pool.issueCount, "issue")}</Badge>;
  if (pool?.ledger.limitPressure.some(({ percent = 100 }) => percent >= 100))
    return <Badge tone="warn">At its limit</Badge>;
  return group.children.some(({ backoff }) => backoff) ? <Badge tone="warn">Backing off</Badge> : null;
}

const groupColumns = (cluster: string, pools: PoolSummary[]): Column<GroupSummary>[] => [
  {
    title: "Name",
    sort: ({ name }) => name,
    cell: (group) => {
      const { name, platform, manager } = group;
      const isPool = platform === "karpenter";
      return (
        <>
          {isPool ? (
            <a class="name" href={capacityLink(cluster, { pool: name })}>
              {name}
            </a>
          ) : (
            <b>{name}</b>
          )}{" "}
          <Trouble group={group} pool={pools.find(({ resource }) => isPool && resource.ref.name === name)} />
          <small>
            {isPool ? "Karpenter pool" : dotted(`${platform.toUpperCase()} group`, manager && MANAGER_NAMES[manager])}
          </small>
        </>
      );
    },
  },
  {
    title: "Nodes ready",
    width: "12%",
    sort: ({ nodeCount }) => nodeCount,
    cell: ({ readyNodeCount, nodeCount }) => `${readyNodeCount} of ${nodeCount}`,
  },
  ...requestColumns((group: GroupSummary) => group),
  {
    title: "Scaling",
    width: "23%",
    wide: true,
    cell: ({ scaling }) => scaling.map(({ code, summary }) => <p key={code}>{summary}</p>),
  },
];

const SCALED_COLUMNS: Column<AutoscalerGroup & { parent?: string }>[] = [
  {
    title: "Scaling group",
    cell: ({ name, parent, backoff }) => (
      <>
        <b>{name}</b>
        <small>{parent ? `Part of ${parent}` : "No node is known to belong to it"}</small>
        {backoff && (
          <p class="toned warn">Backing off: {backoff.errorMessage ?? backoff.errorCode ?? "no reason given"}</p>
        )}
      </>
    ),
  },
  { title: "Health", width: "13%", cell: ({ health }) => health ?? <Unobserved /> },
  {
    title: "Nodes ready",
    width: "13%",
    cell: ({ readyNodes, totalNodes }) =>
      readyNodes === undefined || totalNodes === undefined ? <Unobserved /> : `${readyNodes} of ${totalNodes}`,
  },
  { title: "Wants", width: "13%", cell: ({ target }) => target ?? <Unobserved /> },
  {
    title: "Bounds",
    width: "13%",
    cell: ({ minSize, maxSize }) =>
      minSize === undefined || maxSize === undefined ? <Unobserved /> : `${minSize} to ${maxSize}`,
  },
];

function inWords({ groups, summary: { nodeCount, unattributedNodeCount }, coverage }: OverviewResponse): string {
  if (nodeCount === undefined) return `Nodes were not observed: ${reasonFor(coverage.nodes)}.`;
  const grouped = plural(
    sumBy(groups, (group) => group.nodeCount),
    "node is",
    "nodes are",
  );
  const scaled = groups.filter(({ manager }) => manager).length;
  const loose = unattributedNodeCount ? ` ${plural(unattributedNodeCount, "node is", "nodes are")} in no group.` : "";
  if (groups.length === 0) return loose.trim() || "The cluster has no nodes.";
  return `${grouped} in ${plural(groups.length, "group")}, ${scaled || "none"} with a known autoscaler.${loose}`;
}

function GroupTables({ cluster, overview }: { cluster: string; overview: OverviewResponse }) {
  const { groups, pools, orphanAutoscalerGroups, orphanAutoscalerGroupsMeta } = overview;
  const scaled = [
    ...groups.flatMap(({ name, children }) => children.map((child) => ({ ...child, parent: name }))),
    ...orphanAutoscalerGroups,
  ];
  const total = sumBy(groups, ({ childrenMeta }) => childrenMeta.total) + orphanAutoscalerGroupsMeta.total;
  return (
    <>
      <Answer>{inWords(overview)}</Answer>
      {groups.length > 0 ? (
        <Table label="Pools and groups" columns={groupColumns(cluster, pools)} rows={groups} rowKey={({ id }) => id} />
      ) : (
        <Empty title="No pools or groups">
          Nodes are grouped by the labels that Karpenter and managed platforms put on them.{" "}
          <a href={resourcesLink(cluster, { kind: "Node" })}>See the nodes.</a>
        </Empty>
      )}
      {scaled.length > 0 && (
        <Section title="As the autoscaler reports them" summary="A group that spans zones is often several of these.">
          <Table label="Scaling groups" columns={SCALED_COLUMNS} rows={scaled} rowKey={({ id }) => id} />
          <CutShort shown={scaled.length} total={total} />
        </Section>
      )}
    </>
  );
}

export function Groups({ cluster: { name } }: InCluster) {
  const data = useData<OverviewResponse>(url`/api/clusters/${name}/capacity`);
  return <Loaded data={data}>{(overview) => <GroupTables cluster={name} overview={overview} />}</Loaded>;
}
