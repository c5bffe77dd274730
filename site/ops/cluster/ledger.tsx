import type { Coverage } from "../../../shared/capacity/model/envelope.ts";
import { Key, Meter, pressureTone } from "../kit/figures.tsx";
import { Unobserved } from "../kit/states.tsx";
import type { Column } from "../kit/table.tsx";
import { resourceName } from "../parts/amounts.ts";
import { reasonFor } from "./coverage.tsx";
import {
  allResourceFigures,
  type Figure,
  figureInWords,
  type LedgerTotals,
  percentInWords,
  type ResourceFigures,
  resourceFiguresOf,
} from "./ledger-figures.ts";

function Bar(figures: ResourceFigures) {
  const { resource, allocatable, requested, unusable, preemptible, used, arriving, headroom, percent } = figures;
  const [have = 0, asked = 0, yielding = 0, coming = 0, room = 0, inUse = 0, closed = 0] = [
    allocatable,
    requested,
    preemptible,
    arriving,
    headroom,
    used,
    unusable,
  ].map((figure) => Math.max(0, figure?.amount ?? 0));
  const whole = Math.max(have, asked) + coming + room;
  const parts = {
    requested: asked - yielding,
    preemptible: yielding,
    [requested ? "unrequested" : "unobserved"]: have - asked - closed,
    unusable: closed,
    arriving: coming,
    headroom: room,
  };
  const share = (amount: number) => `${Math.min(100, (100 * amount) / whole)}%`;
  const label = `${resourceName(resource)}: ${percent ? `${percentInWords(percent)} requested` : "no share to show"}`;
  return (
    <div class="ledger-bar" role="img" aria-label={label}>
      {Object.entries(parts).map(
        ([part, amount]) => amount > 0 && <div key={part} class={part} style={{ width: share(amount) }} />,
      )}
      {used && whole > 0 && <div class="used" style={{ left: share(inUse) }} />}
    </div>
  );
}

function Line({ figures, coverage }: { figures: ResourceFigures; coverage: Coverage }) {
  const { resource, percent, allocatable, preemptible, arriving, limit } = figures;
  const key = (swatch: string, label: string, figure: Figure | undefined, source?: keyof Coverage) =>
    (figure || source) && (
      <Key swatch={swatch} label={label}>
        {figure ? figureInWords(resource, figure) : <Unobserved reason={source && reasonFor(coverage[source])} />}
      </Key>
    );
  const isMeasured = resource === "cpu" || resource === "memory";
  return (
    <li class={`ledger-line ${pressureTone(percent?.amount ?? 0)}`}>
      <div>
        <h3>{resourceName(resource)}</h3>
        {percent && (
          <p>
            <b>{percentInWords(percent)}</b> <small>requested</small>
          </p>
        )}
        {allocatable?.amount === 0 && <small>No node offers any</small>}
      </div>
      <Bar {...figures} />
      <dl class="keys">
        {key("", "Allocatable", allocatable, "nodes")}
        {key("requested", "Requested", figures.requested, "pods")}
        {preemptible?.amount !== 0 && key("preemptible", "Of that, preemptible", preemptible)}
        {key("unrequested", "Unrequested", figures.unrequested)}
        {figures.unusable?.amount !== 0 && key("unusable", "On unready or cordoned nodes", figures.unusable)}
        {key("used", "In use", figures.used, isMeasured && allocatable?.amount !== 0 ? "nodeMetrics" : undefined)}
        {arriving?.amount !== 0 && key("arriving", "Launching", arriving)}
        {limit && key("", "Provisioned", figures.provisioned)}
        {key("headroom", "Left under the limit", figures.headroom)}
        {key("", "Limit", limit)}
      </dl>
    </li>
  );
}

export function LedgerBars({ totals, coverage }: { totals: LedgerTotals; coverage: Coverage }) {
  const usage = totals.actualUsage;
  return (
    <>
      <ul class="card rows" aria-label="Ledger">
        {allResourceFigures(totals).map((figures) => (
          <Line key={figures.resource} figures={figures} coverage={coverage} />
        ))}
      </ul>
      <p class="quiet">
        Unrequested room is a sum over nodes, so a large pod may not fit in it. <a href="/ops/fit">Try a manifest.</a>
        {usage && usage.coveredNodes < usage.totalNodes && (
          <>
            {" "}
            Use is measured on {usage.coveredNodes} of {usage.totalNodes} nodes.
          </>
        )}
      </p>
    </>
  );
}

function Share({ totals, resource }: { totals: LedgerTotals; resource: string }) {
  const { percent, allocatable } = resourceFiguresOf(totals, resource);
  if (!allocatable) return <Unobserved reason="nodes could not be read" />;
  if (allocatable.amount === 0) return <span class="quiet">None allocatable</span>;
  if (!percent) return <Unobserved reason="pods could not be read" />;
  const detail = `of ${figureInWords(resource, allocatable)}`;
  return (
    <Meter label={resourceName(resource)} percent={percent.amount} text={percentInWords(percent)} detail={detail} />
  );
}

/** Requests against allocatable, for a table of groups or nodes. */
export const requestColumns = <Row,>(totalsOf: (row: Row) => LedgerTotals): Column<Row>[] =>
  ["cpu", "memory"].map((resource) => ({
    title: `${resourceName(resource)} requested`,
    width: "17%",
    sort: (row) => resourceFiguresOf(totalsOf(row), resource).percent?.amount ?? -1,
    cell: (row) => <Share totals={totalsOf(row)} resource={resource} />,
  }));
