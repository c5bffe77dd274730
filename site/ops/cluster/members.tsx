import type { Observation } from "../../../shared/capacity/model/common.ts";
import type { MemberType, NodeListResponse, PoolMember } from "../../../shared/capacity/model/members.ts";
import type { MemberSort } from "../../../shared/capacity/model/queries.ts";
import { humanize } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { TabsFilter, useParam } from "../kit/filters.tsx";
import { Section } from "../kit/page.tsx";
import { Empty, Loaded, ShowMore, Unobserved } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { type Data, usePagedList } from "../kit/use-data.ts";
import { formatResources, withBoundSign } from "../parts/amounts.ts";
import { ResourceCell, ResourceLink, resourceLink } from "../parts/links.tsx";
import { dotted } from "../parts/words.ts";
import { reasonFor } from "./coverage.tsx";
import { requestColumns } from "./ledger.tsx";

export const AmountsCell = ({ of }: { of?: Observation }) =>
  of ? withBoundSign(of.certainty, formatResources(of.resources) || "nothing") : <Unobserved />;

function NodeState({ node }: PoolMember) {
  if (node?.ready === undefined) return <Badge tone="muted">Unknown</Badge>;
  if (!node.ready) return <Badge tone="bad">Not ready</Badge>;
  return node.cordoned ? <Badge tone="warn">Cordoned</Badge> : <Badge tone="good">Ready</Badge>;
}

function ClaimStage({ claim }: PoolMember) {
  const stage = claim?.stage ?? "unknown";
  const fault = claim?.conditions.find(({ status, message }) => status !== "True" && message);
  return (
    <>
      <Badge tone={stage === "ready" ? "good" : stage === "failed" ? "bad" : stage === "unknown" ? "muted" : "info"}>
        {humanize(stage)}
      </Badge>
      {fault && <small>{fault.message}</small>}
    </>
  );
}

const nodeColumns = (cluster: string): Column<PoolMember>[] => [
  {
    title: "Node",
    sort: ({ resource }) => resource.ref.name,
    cell: ({ resource, node }) => (
      <>
        <ResourceLink cluster={cluster} to={resource.ref} />
        <small>{dotted(node?.instanceType, node?.capacityType, node?.zone)}</small>
      </>
    ),
  },
  { title: "State", width: "13%", cell: NodeState },
  {
    title: "Pods",
    width: "12%",
    sort: ({ node }) => node?.podCount ?? -1,
    cell: ({ node }) => node?.podCount ?? <Unobserved />,
  },
  ...requestColumns(({ node }: PoolMember) => node ?? {}),
];

const claimColumns = (cluster: string): Column<PoolMember>[] => [
  {
    title: "Claim",
    cell: ({ resource, claim }) => (
      <>
        <ResourceLink cluster={cluster} to={resource.ref} />
        <small>{claim?.nodeName ?? "No node yet"}</small>
      </>
    ),
  },
  { title: "Stage", width: "40%", wide: true, cell: ClaimStage },
  { title: "Capacity", width: "25%", wide: true, cell: ({ claim }) => <AmountsCell of={claim?.capacity} /> },
];

const workloadColumns = (cluster: string): Column<PoolMember>[] => [
  { title: "Workload", cell: ({ resource }) => <ResourceCell cluster={cluster} to={resource.ref} /> },
  {
    title: "Pods",
    width: "12%",
    sort: ({ workload }) => workload?.podCount ?? 0,
    cell: ({ workload }) => workload?.podCount,
  },
  { title: "Nodes", width: "12%", cell: ({ workload }) => workload?.nodesMeta.total },
  { title: "Requests", width: "35%", wide: true, cell: ({ workload }) => <AmountsCell of={workload?.requests} /> },
];

const TYPES = [
  { value: "node", label: "Nodes", source: "nodes", columns: nodeColumns },
  { value: "claim", label: "Claims", source: "nodeClaims", columns: claimColumns },
  { value: "workload", label: "Workloads", source: "workloads", columns: workloadColumns },
] as const satisfies { value: MemberType; [other: string]: unknown }[];

const SORT_PARAM = "sort-members";
const SORTS: Record<string, MemberSort> = {
  Node: "name",
  "-Node": "-name",
  Pods: "pods",
  "-Pods": "-pods",
  "CPU requested": "cpu",
  "-CPU requested": "-cpu",
  "Memory requested": "memory",
  "-Memory requested": "-memory",
};

/** The table holds only some pages of the list, so the server has to sort it. */
export function useMemberSort(): MemberSort | undefined {
  const [order] = useParam(SORT_PARAM);
  return Object.hasOwn(SORTS, order) ? SORTS[order] : undefined;
}

const typeOf = (wanted: string) => TYPES.find(({ value }) => value === wanted) ?? TYPES[0];

interface MemberTableProps {
  cluster: string;
  data: Data<Pick<NodeListResponse, "items" | "coverage">> & { more?: () => void };
  type: string;
}

export function MemberTable({ cluster, data, type }: MemberTableProps) {
  const { label, source, columns } = typeOf(type);
  const keyOf = ({ resource }: PoolMember) => resourceLink(cluster, resource.ref);
  return (
    <>
      <Loaded data={data}>
        {({ items, coverage }) =>
          items.length > 0 ? (
            <Table label={label} columns={columns(cluster)} rows={items} rowKey={keyOf} sortParam={SORT_PARAM} />
          ) : (
            <Empty title={coverage[source].status === "available" ? `No ${label.toLowerCase()}` : "Not observed"}>
              {reasonFor(coverage[source])}
            </Empty>
          )
        }
      </Loaded>
      <ShowMore more={data.more} />
    </>
  );
}

export function PoolMemberTables({ cluster, pool }: { cluster: string; pool: string }) {
  const [wanted] = useParam("members");
  const type = typeOf(wanted).value;
  const sort = useMemberSort();
  const data = usePagedList("/api/clusters/{cluster}/capacity/pools/{pool}/members", { cluster, pool, type, sort });
  return (
    <Section title="Members" actions={<TabsFilter label="Members" param="members" options={[...TYPES]} />}>
      <MemberTable cluster={cluster} data={data} type={type} />
    </Section>
  );
}
