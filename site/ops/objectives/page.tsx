import { sortBy, unique } from "../../../shared/lib/collections.ts";
import { plural } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import {
  formatExactPercent,
  formatMinutes,
  type ObjectiveReport,
  spentShare,
} from "../../../shared/status/objectives.ts";
import { Meter } from "../kit/figures.tsx";
import { SelectFilter, useParam } from "../kit/filters.tsx";
import { OpsPage, SignedIn } from "../kit/page.tsx";
import { url } from "../kit/request.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { formatTime } from "../kit/time.tsx";
import { useList } from "../kit/use-data.ts";

function Verdict({ report }: { report: ObjectiveReport }) {
  if (report.met === false) return <Badge tone="bad">{report.final ? "Missed" : "Over budget"}</Badge>;
  if (report.final) return <Badge tone="good">Met</Badge>;
  return spentShare(report) >= 0.5 ? <Badge tone="warn">At risk</Badge> : <Badge tone="good">Within budget</Badge>;
}

const COLUMNS: Column<ObjectiveReport>[] = [
  {
    title: "Component",
    sort: ({ name }) => name,
    cell: ({ component, name }) => (
      <a class="name" href={url`/ops/components?q=${component}`}>
        {name}
      </a>
    ),
  },
  { title: "Objective", width: "13%", cell: ({ objective }) => formatExactPercent(objective) },
  {
    title: "Uptime",
    width: "20%",
    instead: ({ uptime }) => (uptime === undefined ? "No uptime was measured in this month" : undefined),
    cell: ({ uptime = 0, coverage }) => (
      <>
        {formatExactPercent(uptime)} {coverage < 0.99 && <small>in the {Math.floor(coverage * 100)}% observed</small>}
      </>
    ),
  },
  {
    title: "Budget spent",
    width: "28%",
    wide: true,
    sort: spentShare,
    cell: (report) => (
      <Meter
        label="Budget spent"
        percent={Math.floor(spentShare(report) * 100)}
        detail={`${formatMinutes(report.spentMinutes)} of ${formatMinutes(report.budgetMinutes)}`}
        tone={spentShare(report) >= 1 ? "bad" : spentShare(report) >= 0.5 ? "warn" : "good"}
      />
    ),
  },
  { title: "Verdict", width: "16%", cell: (report) => <Verdict report={report} /> },
];

const monthName = (month: string) => formatTime(`${month}-01T00:00Z`, "month", "UTC");

/** The twelve months before this one, newest first. */
const monthsBefore = (month: string) =>
  Array.from({ length: 12 }, (_, index) => {
    const date = new Date(`${month}-01T00:00Z`);
    date.setUTCMonth(date.getUTCMonth() - index - 1);
    return date.toISOString().slice(0, 7);
  });

function summaryOf(reports: ObjectiveReport[]): string {
  const [first] = reports;
  if (!first) return "No component has an objective yet.";
  const count = (met: boolean | undefined) => reports.filter((report) => report.met === met).length;
  const [met, unmeasured] = [count(true), count(undefined)];
  const month = monthName(first.month);
  if (unmeasured === reports.length) return `No uptime was measured in ${month}.`;
  const verdict = first.final ? `${met === 1 ? "was" : "were"} met` : `${met === 1 ? "is" : "are"} within budget`;
  const rest = unmeasured > 0 ? ` ${unmeasured} could not be measured.` : "";
  return `${met} of ${plural(reports.length, "objective")} ${verdict} in ${month}.${rest}`;
}

function Objectives() {
  const [month] = useParam("month");
  const data = useList("/api/objectives", month ? { month } : {});
  // The server says which month it is, because months follow the page's time zone and not the reader's.
  const current = useList("/api/objectives").value?.items[0]?.month;
  const months = current ? unique([...(month === current ? [current] : []), ...monthsBefore(current)]) : [];
  const options = [{ value: "", label: "This month" }, ...months.map((value) => ({ value, label: monthName(value) }))];

  return (
    <OpsPage title="Objectives" summary={data.value && summaryOf(data.value.items)}>
      {current && (
        <div class="filters">
          <SelectFilter label="Month" param="month" options={options} />
        </div>
      )}
      <Loaded data={data}>
        {({ items }) =>
          items.length > 0 ? (
            <Table
              label="Objectives"
              columns={COLUMNS}
              rows={sortBy(items, (report) => -spentShare(report))}
              rowKey={({ component }) => component}
            />
          ) : (
            <Empty title="Set your first objective">
              Add <code>objective: 99.9%</code> to a component in <code>fleetlamp.yaml</code>.
            </Empty>
          )
        }
      </Loaded>
    </OpsPage>
  );
}

export const ObjectivesPage = () => (
  <SignedIn>
    <Objectives />
  </SignedIn>
);
