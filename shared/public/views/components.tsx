import { groupBy } from "../../lib/collections.ts";
import { worst } from "../../lib/status.ts";
import { plural } from "../../lib/text.ts";
import type { PublicComponent, UptimeReport } from "../../status/model.ts";
import { componentPath } from "../report.ts";
import { DAYS_SHOWN, type DatedIncident, dateIncidents } from "./days.ts";
import { Latency } from "./latency.tsx";
import { formatUptime } from "./parts/format.ts";
import { StatusLabel } from "./parts/mark.tsx";
import { CompactUptimeBar, UptimeBar } from "./uptime-bar.tsx";
import { PageTime, useView } from "./view.tsx";

/** On a page with more components than this, a group that is wholly operational starts folded. */
const FOLD_ABOVE = 20;
/** On a page with more components than this, the bars carry no text, which would be most of the page's weight. */
const COMPACT_ABOVE = 50;

interface RowProps {
  component: PublicComponent;
  record?: UptimeReport["components"][number];
  /** Absent on a compact page. */
  incidents?: DatedIncident[];
}

function Requested({ name, percent }: { name: string; percent: number }) {
  return (
    <span>
      {name}
      <svg class="gauge" viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true">
        <rect width={Math.min(100, percent)} height="1" />
      </svg>
      <b>{percent}%</b>
    </span>
  );
}

export function recordInWords(record: RowProps["record"]): string {
  if (record?.uptime === undefined) return "No data yet";
  const observed = record.coverage < 0.95 ? ` · ${Math.floor(record.coverage * 100) || "under 1"}% observed` : "";
  return `${formatUptime(record.uptime)} uptime${observed}`;
}

export const ComponentStatus = ({ component: { status, since, asReported } }: { component: PublicComponent }) => (
  <span class="state">
    {asReported && <small>as reported </small>}
    <StatusLabel status={status} />
    {since && (
      <small class="since">
        {" "}
        since <PageTime at={since} />
      </small>
    )}
  </span>
);

function Row({ component, record, incidents }: RowProps) {
  const { id, name, description, regions = [], capacity, latency } = component;
  return (
    <li class="component">
      <div class="component-head">
        <h3>{name}</h3>
        {description && <p class="quiet">{description}</p>}
        <ComponentStatus component={component} />
      </div>
      {regions.length > 0 && (
        <ul class="regions" aria-label={`${name} by region`}>
          {regions.map((region) => (
            <li key={region.name}>
              {region.name} <StatusLabel status={region.status} />
            </li>
          ))}
        </ul>
      )}
      {record && incidents && <UptimeBar component={component} days={record.days} incidents={incidents} />}
      {record && !incidents && <CompactUptimeBar days={record.days} />}
      <p class="axis">
        {incidents && <span>{DAYS_SHOWN} days ago</span>}
        <a href={componentPath(id)} aria-label={`${name}: ${recordInWords(record)}`}>
          {recordInWords(record)}
        </a>
        {incidents && <span>Today</span>}
      </p>
      {latency && <Latency latency={latency} />}
      {capacity && (
        <p class="capacity">
          <span>Capacity reserved</span>
          <Requested name="CPU" percent={capacity.cpu} />
          <Requested name="Memory" percent={capacity.memory} />
        </p>
      )}
    </li>
  );
}

const hasTroubledRegion = ({ regions = [] }: PublicComponent) => regions.some(({ status }) => status !== "operational");

export function Components() {
  const view = useView();
  const { components } = view.report;
  if (components.length === 0) return null;

  const records = new Map(view.uptime(DAYS_SHOWN).components.map((record) => [record.id, record]));
  const dated = components.length > COMPACT_ABOVE ? undefined : dateIncidents(view.incidents, view.page.timeZone);
  const [first] = records.values();
  const rows = (members: PublicComponent[]) => (
    <ul class="rows">
      {members.map((component) => (
        <Row
          key={component.id}
          component={component}
          record={records.get(component.id)}
          incidents={dated?.filter(({ incident }) => incident.components.includes(component.id))}
        />
      ))}
    </ul>
  );

  return (
    <section id="systems" data-from={first?.days[0]?.date} data-days={DAYS_SHOWN}>
      <div class="spread">
        <h2>Systems</h2>
        {!dated && <small>The last {DAYS_SHOWN} days</small>}
      </div>
      {[...groupBy(components, ({ group }) => group)].map(([group, members]) => {
        if (group === undefined) return <div class="card">{rows(members)}</div>;
        const status = worst(members.map((member) => member.status));
        const open = status !== "operational" || members.some(hasTroubledRegion) || components.length <= FOLD_ABOVE;
        return (
          <details key={group} class="card group" data-status={status} open={open}>
            <summary>
              <b>{group}</b>
              <small>{plural(members.length, "system")}</small>
              <StatusLabel status={status} />
            </summary>
            {rows(members)}
          </details>
        );
      })}
    </section>
  );
}
