import type { ClusterSummary } from "../../../shared/status/model.ts";
import { Meter } from "../kit/figures.tsx";
import { url } from "../kit/request.ts";
import { Unobserved } from "../kit/states.tsx";
import type { Column } from "../kit/table.tsx";
import { Ago } from "../kit/time.tsx";
import { amountOf, formatQuantityOf } from "../parts/amounts.ts";
import { pendingParts } from "../parts/pending.ts";
import { ConnectionBadge } from "./connection.tsx";
import { nodesDown } from "./summary.ts";

function Identity({ name, location, version, attention, error }: ClusterSummary) {
  // The next column already says "Unreachable", so the cause stands in its place.
  const notes = [error, ...attention].filter((note) => note && note !== "Unreachable");
  return (
    <>
      <a class="name" href={url`/ops/cluster?name=${name}`}>
        {name}
      </a>
      <small>{[location, version].filter(Boolean).join(" · ")}</small>
      <ul class="notes">
        {notes.map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
    </>
  );
}

function Link({ connection, stale, source, asOf }: ClusterSummary) {
  return (
    <>
      <ConnectionBadge connection={connection} stale={stale} />
      <small>{source === "paralus" ? "Paralus reports" : asOf && <Ago at={asOf} />}</small>
    </>
  );
}

function Nodes({ nodes }: ClusterSummary) {
  if (!nodes) return <Unobserved />;
  return (
    <>
      <b class={nodesDown({ nodes }) > 0 ? "toned bad" : undefined}>{nodes.ready}</b> of {nodes.total}
      {nodes.inTransition > 0 && <small>{nodes.inTransition} joining or draining</small>}
      {nodes.stopped && <small>{nodes.stopped} spare and stopped</small>}
    </>
  );
}

function Pending({ name, pending }: ClusterSummary) {
  if (!pending) return <Unobserved />;
  if (pending.total === 0) return <span class="quiet">0</span>;
  const lackNodes = pending.unscheduled + pending.daemonSet > 0;
  return (
    <a
      class={lackNodes ? "name toned warn" : "name"}
      href={url`/ops/cluster?name=${name}&view=demand`}
      title={pendingParts(pending).join(", ")}
      aria-label={`${pending.total} pending in ${name}: see why`}
    >
      {pending.total}
    </a>
  );
}

const requests = (title: string, resource: "cpu" | "memory"): Column<ClusterSummary> => ({
  title,
  width: "16%",
  sort: (cluster) => cluster[resource]?.percent ?? -1,
  cell({ [resource]: share, stale }) {
    if (!share) return <Unobserved />;
    const { percent, allocatable, unusableRoom } = share;
    return (
      <>
        <Meter
          label={title}
          percent={percent}
          unusable={(100 * (amountOf(unusableRoom) ?? 0)) / (amountOf(allocatable) ?? 1)}
          tone={stale ? "muted" : undefined}
          detail={`of ${formatQuantityOf(resource, allocatable)}`}
        />
        {unusableRoom && (
          <small title="Unrequested, but on unready or cordoned nodes">
            {formatQuantityOf(resource, unusableRoom)} unusable
          </small>
        )}
      </>
    );
  },
});

function whyNoFigures({ source, connection, nodes, cpu, memory, pendingPods }: ClusterSummary): string | undefined {
  if (nodes || cpu || memory || pendingPods !== undefined) return undefined;
  if (source === "paralus") return "Known only to Paralus. Connect it directly to see its capacity.";
  if (source === "none") return "Give it an agent, a url or a context to see its capacity.";
  if (connection === "syncing") return "Being read for the first time.";
  return connection === "connected" ? "Its nodes and pods could not be read." : "No figures until it answers.";
}

export const COLUMNS: Column<ClusterSummary>[] = [
  { title: "Cluster", sort: ({ name }) => name, cell: Identity },
  { title: "Connection", width: "13%", sort: ({ connection }) => connection, cell: Link },
  { title: "Nodes ready", width: "12%", sort: ({ nodes }) => nodes?.total ?? -1, cell: Nodes, instead: whyNoFigures },
  requests("CPU requested", "cpu"),
  requests("Memory requested", "memory"),
  {
    title: "Pending pods",
    width: "12%",
    numeric: true,
    sort: ({ pending }) => pending?.total ?? -1,
    cell: Pending,
  },
];
