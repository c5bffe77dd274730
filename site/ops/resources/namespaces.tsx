import { isDefined, sortBy, sumBy } from "../../../shared/lib/collections.ts";
import { plural } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import type { NamespaceOverview } from "../../../shared/resources/answers/model.ts";
import { matches, SearchFilter, useParam } from "../kit/filters.tsx";
import { Empty, Loaded, Unobserved } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { useList } from "../kit/use-data.ts";
import { formatPercent } from "../parts/amounts.ts";
import type { InCluster } from "../parts/cluster-page.tsx";
import { resourceLink, resourcesLink } from "../parts/links.tsx";
import { Answer } from "../parts/views.tsx";
import { dotted } from "../parts/words.ts";
import { Gaps } from "./health.tsx";
import { Quotas } from "./kinds/core.tsx";

/** The largest share of any of its quotas that is used, or -1. */
const fullness = ({ spec }: NamespaceOverview) =>
  Math.max(
    -1,
    ...(spec.resourceQuota?.quotas ?? []).flatMap(({ usage }) => usage.map(({ ratio }) => ratio)).filter(isDefined),
  );

const counts = (tally: Record<string, number>) =>
  dotted(
    ...Object.entries(tally).map(([state, count]) => count > 0 && `${count} ${state === "error" ? "failing" : state}`),
  ) || "None";

function Workloads({ spec }: NamespaceOverview) {
  const { deployment, daemonset, statefulset, rollout } = spec.workload;
  const tallies = [deployment, daemonset, statefulset, rollout].filter(isDefined);
  const total = (state: "ready" | "pending" | "stopped") => sumBy(tallies, (tally) => tally[state]);
  if (tallies.length === 0) return <Unobserved />;
  return (
    <>
      {counts({ ready: total("ready"), pending: total("pending"), stopped: total("stopped") })}
      {!(deployment && daemonset && statefulset) && <small>Some kinds were not read</small>}
    </>
  );
}

const columnsFor = (cluster: string): Column<NamespaceOverview>[] => [
  {
    title: "Namespace",
    width: "18%",
    sort: ({ name }) => name,
    cell: ({ name, metadata }) => (
      <>
        <a class="name" href={resourcesLink(cluster, { namespace: name })}>
          {name}
        </a>{" "}
        {metadata.deletionTimestamp && <Badge tone="warn">Terminating</Badge>}
      </>
    ),
  },
  { title: "Workloads", width: "17%", cell: Workloads },
  {
    title: "Pods",
    width: "22%",
    sort: ({ spec }) => sumBy(Object.values(spec.pod?.stats ?? {}), Number),
    cell: ({ name: namespace, spec: { pod } }) =>
      pod ? (
        <>
          {counts(pod.stats)}
          {pod.errors.slice(0, 3).map(({ name, reason }) => (
            <small key={name}>
              <a href={resourceLink(cluster, { kind: "Pod", namespace, name })}>{name}</a>: {reason}
            </small>
          ))}
        </>
      ) : (
        <Unobserved />
      ),
  },
  {
    title: "Quotas",
    wide: true,
    sort: fullness,
    cell: (namespace) => <Quotas cluster={cluster} of={namespace} />,
  },
];

function inWords(namespaces: NamespaceOverview[]): string {
  const [fullest] = namespaces;
  const all = plural(namespaces.length, "namespace");
  if (!fullest || fullness(fullest) < 0) return `No quota was seen in use in ${all}.`;
  return `Of ${all}, ${fullest.name} is nearest to a quota, at ${formatPercent(100 * fullness(fullest))}.`;
}

export function Namespaces({ cluster: { name } }: InCluster) {
  const data = useList("/api/clusters/{cluster}/namespaces", { cluster: name });
  const [search] = useParam("q");
  const namespaces = sortBy(data.value?.items ?? [], (namespace) => -fullness(namespace));
  const rows = namespaces.filter((namespace) => matches(search, namespace.name));
  return (
    <>
      <div class="filters">
        <SearchFilter label="Search namespaces" />
      </div>
      <Loaded data={data}>
        {({ gaps }) => (
          <>
            <Answer>{inWords(namespaces)}</Answer>
            <Gaps gaps={gaps} />
            {rows.length > 0 ? (
              <Table label="Namespaces" columns={columnsFor(name)} rows={rows} rowKey={(row) => row.name} />
            ) : (
              <Empty title="No namespace matches" />
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
