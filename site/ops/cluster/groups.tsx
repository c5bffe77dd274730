import type { GroupSummary, OverviewResponse } from "../../../shared/capacity/model/overview.ts";
import type { PoolSummary } from "../../../shared/capacity/model/pools.ts";
import { sumBy } from "../../../shared/lib/collections.ts";
import { plural } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { SelectFilter, useParam } from "../kit/filters.tsx";
import { Section } from "../kit/page.tsx";
import { Empty, Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { useData, usePagedList } from "../kit/use-data.ts";
import type { InCluster } from "../parts/cluster-page.tsx";
import { capacityLink } from "../parts/links.tsx";
import { Answer } from "../parts/views.tsx";
import { dotted } from "../parts/words.ts";
import { reasonFor } from "./coverage.tsx";
import { requestColumns } from "./ledger.tsx";
import { MemberTable, useMemberSort } from "./members.tsx";
import { ScalingGroups } from "./scaling-groups.tsx";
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
      const { id, name, platform, manager } = group;
      const isPool = platform === "karpenter";
      return (
        <>
          <a
            class="name"
            href={isPool ? capacityLink(cluster, { pool: name }) : capacityLink(cluster, { view: "groups", group: id })}
          >
            {name}
          </a>{" "}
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

function Nodes({ cluster, groups }: { cluster: string; groups: GroupSummary[] }) {
  const [group] = useParam("group");
  const sort = useMemberSort();
  const data = usePagedList("/api/clusters/{cluster}/capacity/nodes", { cluster, group, sort });
  const options = [{ value: "", label: "All groups" }, ...groups.map(({ id, name }) => ({ value: id, label: name }))];
  return (
    <Section title="Nodes" actions={<SelectFilter label="Group" param="group" options={options} />}>
      <MemberTable cluster={cluster} data={data} type="node" />
    </Section>
  );
}

function GroupTables({ cluster, overview }: { cluster: string; overview: OverviewResponse }) {
  const { groups, pools } = overview;
  return (
    <>
      <Answer>{inWords(overview)}</Answer>
      {groups.length > 0 ? (
        <Table label="Pools and groups" columns={groupColumns(cluster, pools)} rows={groups} rowKey={({ id }) => id} />
      ) : (
        <Empty title="No pools or groups">
          Nodes are grouped by the labels that Karpenter and managed platforms put on them.
        </Empty>
      )}
      <Nodes cluster={cluster} groups={groups} />
      <ScalingGroups {...overview} />
    </>
  );
}

export function Groups({ cluster: { name } }: InCluster) {
  const data = useData("/api/clusters/{cluster}/capacity", { cluster: name });
  return <Loaded data={data}>{(overview) => <GroupTables cluster={name} overview={overview} />}</Loaded>;
}
