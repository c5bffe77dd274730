import type { DeliveryFigures, DeliveryMetrics } from "../../../shared/deployments/model.ts";
import { plural } from "../../../shared/lib/text.ts";
import { Stat } from "../kit/figures.tsx";
import { TabsFilter, useParam } from "../kit/filters.tsx";
import { Section } from "../kit/page.tsx";
import { withQuery } from "../kit/request.ts";
import { Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { useData } from "../kit/use-data.ts";
import { Answer } from "../parts/views.tsx";
import { dotted } from "../parts/words.ts";
import { METRICS_PERIODS, ScopeFilters, useDeliveryScope } from "./scope.tsx";
import { formatMeasure, formatSeconds, metricsInWords } from "./words.ts";

const MEASURES: { key: keyof DeliveryFigures; title: string; sample: (figures: DeliveryFigures) => string }[] = [
  {
    key: "frequency",
    title: "Frequency",
    sample: ({ frequency: { sampleSize, unverified } }) =>
      dotted(plural(sampleSize, "success", "successes"), unverified > 0 && `${unverified} not verified`),
  },
  {
    key: "duration",
    title: "Median duration",
    sample: ({ duration: { sampleSize, p90 } }) =>
      dotted(`${sampleSize} timed`, p90 !== undefined && `p90 ${formatSeconds(p90)}`),
  },
  {
    key: "leadTime",
    title: "Median lead time",
    sample: ({ leadTime: { sampleSize, p90 } }) =>
      dotted(plural(sampleSize, "commit"), p90 !== undefined && `p90 ${formatSeconds(p90)}`),
  },
  {
    key: "failureRate",
    title: "Failure rate",
    sample: ({ failureRate }) => `${failureRate.failures} of ${failureRate.sampleSize}`,
  },
  {
    key: "timeToRecover",
    title: "Median time to recover",
    sample: ({ timeToRecover: { sampleSize, unrecovered } }) =>
      dotted(plural(sampleSize, "recovery", "recoveries"), unrecovered > 0 && `${unrecovered} still failing`),
  },
];

const BREAKDOWNS = [
  { value: "application", label: "Application" },
  { value: "cluster", label: "Cluster" },
  { value: "both", label: "Both" },
];

type Row = DeliveryFigures & { application?: string; cluster?: string };

const nameOf = ({ application, cluster }: Row) => dotted(application, cluster) || "No known cluster";
const figureOf = (figures: DeliveryFigures, key: keyof DeliveryFigures) =>
  formatMeasure(figures[key]) ?? <span class="quiet">Nothing to measure</span>;

function Breakdown({ metrics }: { metrics: Omit<DeliveryMetrics, "definitions"> }) {
  const [by] = useParam("by");
  const scope = useDeliveryScope(METRICS_PERIODS);
  const rows: Row[] =
    by === "cluster" ? metrics.byCluster : by === "both" ? metrics.byApplicationAndCluster : metrics.byApplication;
  const timelineOf = ({ application = scope.application, cluster = scope.cluster }: Row) =>
    withQuery("/ops/deployments", { application, cluster, days: scope.days });
  const columns: Column<Row>[] = [
    {
      title: "Name",
      sort: nameOf,
      cell: (row) => (
        <a class="name" href={timelineOf(row)}>
          {nameOf(row)}
        </a>
      ),
    },
    ...MEASURES.map(({ key, title, sample }) => ({
      title,
      width: "16%",
      sort: (row: Row) => row[key].value ?? -1,
      cell: (row: Row) => (
        <>
          {figureOf(row, key)}
          <small>{sample(row)}</small>
        </>
      ),
    })),
  ];
  return (
    <Section title="Breakdown" actions={<TabsFilter label="Break down by" param="by" options={BREAKDOWNS} />}>
      <Table label="Delivery metrics" columns={columns} rows={rows} rowKey={nameOf} />
    </Section>
  );
}

export function Metrics() {
  const data = useData("/api/deployments/metrics", useDeliveryScope(METRICS_PERIODS));
  return (
    <>
      <ScopeFilters periods={METRICS_PERIODS} />
      <Loaded data={data}>
        {(metrics) => (
          <>
            <Answer>{metricsInWords(metrics.overall, metrics.window.days)}</Answer>
            <dl class="stats measures">
              {MEASURES.map(({ key, title, sample }) => (
                <Stat
                  key={key}
                  label={title}
                  detail={
                    <>
                      <b>{sample(metrics.overall)}</b>
                      <p>{metrics.definitions[key]}</p>
                    </>
                  }
                >
                  {figureOf(metrics.overall, key)}
                </Stat>
              ))}
            </dl>
            {metrics.byApplication.length > 0 && <Breakdown metrics={metrics} />}
          </>
        )}
      </Loaded>
    </>
  );
}
