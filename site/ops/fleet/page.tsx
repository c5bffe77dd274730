import { isDefined, sumBy } from "../../../shared/lib/collections.ts";
import { humanize, plural } from "../../../shared/lib/text.ts";
import { STATUS_TONES } from "../../../shared/public/views/parts/tone.ts";
import type { ClusterSummary } from "../../../shared/status/model.ts";
import { NeedsAttention } from "../attention/list.tsx";
import { Stat } from "../kit/figures.tsx";
import { matches, SearchFilter, TabsFilter, useParam } from "../kit/filters.tsx";
import { OpsPage, SignedIn } from "../kit/page.tsx";
import { Empty, Loaded, Unobserved } from "../kit/states.tsx";
import { Table } from "../kit/table.tsx";
import { useData, useList } from "../kit/use-data.ts";
import { COLUMNS } from "./columns.tsx";
import { fleetInWords, needsAttention, worstFirst } from "./summary.ts";

function Totals({ clusters }: { clusters: ClusterSummary[] }) {
  const { value: report, error } = useData("/api/status");
  const current = clusters.filter(({ stale }) => !stale);
  const nodes = current.map((cluster) => cluster.nodes).filter(isDefined);
  const pending = current.map((cluster) => cluster.pending?.total).filter(isDefined);
  const among = ({ length }: unknown[]) => `in ${plural(length, "cluster")}`;
  const unreachable = clusters.filter(({ connection }) => connection === "unreachable").length;
  const status = report && !error ? report.status : "unknown";
  return (
    <dl class="stats">
      <Stat
        label="Public status"
        tone={STATUS_TONES[status]}
        detail={
          report && (
            <a href="/ops/incidents">
              {report.incidents.length > 0 ? plural(report.incidents.length, "open incident") : "no open incident"}
            </a>
          )
        }
      >
        {status === "degraded_performance" ? "Degraded" : humanize(status)}
      </Stat>
      <Stat label="Clusters connected" detail={`${unreachable || "none"} unreachable`}>
        {current.filter(({ connection }) => connection === "connected").length} <small>of {clusters.length}</small>
      </Stat>
      <Stat label="Nodes ready" detail={among(nodes)}>
        {nodes.length === 0 ? (
          <Unobserved />
        ) : (
          <>
            {sumBy(nodes, ({ ready }) => ready)} <small>of {sumBy(nodes, ({ total }) => total)}</small>
          </>
        )}
      </Stat>
      <Stat label="Pending pods" detail={among(pending)}>
        {pending.length === 0 ? <Unobserved /> : sumBy(pending, (count) => count)}
      </Stat>
    </dl>
  );
}

const labelsOf = ({ labels }: ClusterSummary) => Object.entries(labels).map(([key, value]) => `${key}=${value}`);

function Clusters({ clusters }: { clusters: ClusterSummary[] }) {
  const [search] = useParam("q");
  const [show] = useParam("show");
  const rows = worstFirst(clusters)
    .filter((cluster) => show !== "attention" || needsAttention(cluster))
    .filter((each) => matches(search, each.name, each.location, each.version, each.connection, ...labelsOf(each)));
  const options = [
    { value: "", label: "All" },
    { value: "attention", label: "Needs attention" },
  ];
  return (
    <>
      <div class="filters">
        <SearchFilter label="Search by name, place or label" />
        <TabsFilter label="Show" param="show" options={options} />
      </div>
      {rows.length > 0 ? (
        <Table label="Clusters" columns={COLUMNS} rows={rows} rowKey={({ name }) => name} />
      ) : (
        <Empty title="No cluster matches" />
      )}
    </>
  );
}

function Fleet() {
  const clusters = useList("/api/clusters");
  return (
    <OpsPage title="Fleet" summary={clusters.value && fleetInWords(clusters.value.items)}>
      <Loaded data={clusters}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="Add your first cluster">
              List it under <code>clusters</code> in <code>fleetlamp.yaml</code>, or run <code>fleetlamp init</code>.
            </Empty>
          ) : (
            <>
              <Totals clusters={items} />
              <NeedsAttention />
              <Clusters clusters={items} />
            </>
          )
        }
      </Loaded>
    </OpsPage>
  );
}

export const FleetPage = () => (
  <SignedIn>
    <Fleet />
  </SignedIn>
);
