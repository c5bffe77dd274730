import { useState } from "preact/hooks";
import { plural } from "../../../shared/lib/text.ts";
import type { CapacityHistory, TrackedResource } from "../../../shared/planning/model.ts";
import { Section } from "../kit/page.tsx";
import { Empty, Loaded, Unobserved } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { useData } from "../kit/use-data.ts";
import { formatAmount, resourceName } from "../parts/amounts.ts";
import { PeriodFilter, useDays } from "../parts/period.tsx";
import { Chart, periodOf } from "./chart.tsx";
import { seriesOf } from "./series.ts";
import { forecastInWords } from "./words.ts";

const PERIODS = { choices: [1, 7, 30, 90, 400], usual: 90 };
const RESOURCES: TrackedResource[] = ["cpu", "memory", "pods", "gpu"];

type Peak = CapacityHistory["points"][number];

const peakColumn = (resource: TrackedResource): Column<Peak> => ({
  title: `${resourceName(resource)} requested`,
  width: "19%",
  cell: ({ [resource]: level }) =>
    level ? (
      <>
        {level.requests === undefined ? <Unobserved /> : formatAmount(resource, level.requests)}
        <small>of {formatAmount(resource, level.allocatable)}</small>
        {level.usage !== undefined && <small>{formatAmount(resource, level.usage)} in use</small>}
      </>
    ) : (
      <Unobserved />
    ),
});

function Charts({ history }: { history: CapacityHistory }) {
  const { points, gaps, resolution } = history;
  const [open, setOpen] = useState(false);
  const hourly = resolution === "hour";
  const resources = RESOURCES.filter((resource) => points.some((point) => point[resource]?.allocatable));
  if (resources.length === 0) {
    return <Empty title="No history in this period">A sample is kept each time the cluster is read.</Empty>;
  }
  const columns: Column<Peak>[] = [
    { title: hourly ? "Hour" : "Day", cell: ({ at }) => periodOf(Date.parse(at), hourly) },
    ...resources.map(peakColumn),
  ];
  return (
    <>
      <div class="charts">
        {resources.map((resource) => (
          <Chart key={resource} resource={resource} points={seriesOf(history, resource)} hourly={hourly} />
        ))}
      </div>
      <details class="card fold" onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          The figures as a table
          <small class="push">
            The peak of each {resolution}.
            {gaps.length > 0 && ` ${plural(gaps.length, "gap")} where nothing was observed.`}
          </small>
        </summary>
        <div class="stack">
          {open && <Table label="History" columns={columns} rows={points.toReversed()} rowKey={({ at }) => at} />}
        </div>
      </details>
    </>
  );
}

export function HistoryChart({ cluster }: { cluster: string }) {
  const days = useDays(PERIODS);
  const data = useData("/api/clusters/{cluster}/capacity/history", { cluster, days });
  return (
    <Section
      title="History and forecast"
      summary={data.value && forecastInWords(data.value)}
      actions={<PeriodFilter periods={PERIODS} />}
    >
      <Loaded data={data}>{(history) => <Charts history={history} />}</Loaded>
    </Section>
  );
}
