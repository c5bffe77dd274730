import { useState } from "preact/hooks";
import { plural } from "../../../shared/lib/text.ts";
import { levelOf, resourcesIn } from "../../../shared/planning/history/levels.ts";
import type { CapacityHistory } from "../../../shared/planning/model.ts";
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

type Peak = CapacityHistory["points"][number];

const peakColumn = (resource: string): Column<Peak> => ({
  title: `${resourceName(resource)} requested`,
  cell: (peak) => {
    const level = levelOf(peak, resource);
    return level ? (
      <>
        {level.requests === undefined ? <Unobserved /> : formatAmount(resource, level.requests)}
        <small>of {formatAmount(resource, level.allocatable)}</small>
        {level.usage !== undefined && <small>{formatAmount(resource, level.usage)} in use</small>}
      </>
    ) : (
      <Unobserved />
    );
  },
});

/** With one vendor's GPUs, their own chart would repeat that of the sum, which may reach further back. */
function chartedIn(points: Peak[]): string[] {
  const offered = resourcesIn(points).filter((resource) => points.some((peak) => levelOf(peak, resource)?.allocatable));
  const gpus = offered.filter((resource) => resource.endsWith("/gpu"));
  return offered.filter((resource) => gpus.length > 1 || !gpus.includes(resource));
}

function Charts({ history }: { history: CapacityHistory }) {
  const { points, gaps, resolution } = history;
  const [open, setOpen] = useState(false);
  const hourly = resolution === "hour";
  const resources = chartedIn(points);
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
