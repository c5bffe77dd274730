import type { Translator } from "../../languages/translator.ts";
import { groupBy } from "../../lib/collections.ts";
import { worst } from "../../lib/status.ts";
import type { PublicComponent, UptimeReport } from "../../status/model.ts";
import { componentPath } from "../report.ts";
import { DAYS_SHOWN, type DatedIncident, dateIncidents } from "./days.ts";
import { Latency } from "./latency.tsx";
import { formatUptime, percentInLocale } from "./parts/format.ts";
import { CompactUptimeBar, UptimeBar } from "./uptime-bar.tsx";
import { PageLink, PageStatus, PageTime, useView } from "./view.tsx";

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
      <b>{percentInLocale(percent, useView().t.locale)}</b>
    </span>
  );
}

export function recordInWords(record: RowProps["record"], t: Translator): string {
  if (record?.uptime === undefined) return t("uptime.noDataYet");
  const uptime = t("uptime.share", { percent: formatUptime(record.uptime, t.locale) });
  if (record.coverage >= 0.95) return uptime;
  const percent = percentInLocale(Math.floor(record.coverage * 100), t.locale);
  return `${uptime} · ${record.coverage < 0.01 ? t("uptime.barelyObserved") : t("uptime.observed", { percent })}`;
}

export function ComponentStatus({ component: { status, since, asReported } }: { component: PublicComponent }) {
  const { t } = useView();
  return (
    <span class="state">
      {asReported && <small>{t("component.asReported")} </small>}
      <PageStatus status={status} />
      {since && <small class="since"> {t.rich("component.since", { time: <PageTime at={since} /> })}</small>}
    </span>
  );
}

function Row({ component, record, incidents }: RowProps) {
  const { t } = useView();
  const { id, name, description, regions = [], capacity, latency } = component;
  return (
    <li class="component">
      <div class="component-head">
        <h3>{name}</h3>
        {description && <p class="quiet">{description}</p>}
        <ComponentStatus component={component} />
      </div>
      {regions.length > 0 && (
        <ul class="regions" aria-label={t("component.regions", { name })}>
          {regions.map((region) => (
            <li key={region.name}>
              {region.name} <PageStatus status={region.status} />
            </li>
          ))}
        </ul>
      )}
      {record && incidents && <UptimeBar component={component} days={record.days} incidents={incidents} />}
      {record && !incidents && <CompactUptimeBar days={record.days} />}
      <p class="axis">
        {incidents && <span>{t("uptime.daysAgo", { count: DAYS_SHOWN })}</span>}
        <PageLink href={componentPath(id)} aria-label={`${name}: ${recordInWords(record, t)}`}>
          {recordInWords(record, t)}
        </PageLink>
        {incidents && <span>{t("uptime.today")}</span>}
      </p>
      {latency && <Latency latency={latency} />}
      {capacity && (
        <p class="capacity">
          <span>{t("component.capacity")}</span>
          <Requested name={t("component.cpu")} percent={capacity.cpu} />
          <Requested name={t("component.memory")} percent={capacity.memory} />
        </p>
      )}
    </li>
  );
}

const hasTroubledRegion = ({ regions = [] }: PublicComponent) => regions.some(({ status }) => status !== "operational");

export function Components() {
  const view = useView();
  const { t } = view;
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
        <h2>{t("home.systems")}</h2>
        {!dated && <small>{t("uptime.lastDays", { count: DAYS_SHOWN })}</small>}
      </div>
      {[...groupBy(components, ({ group }) => group)].map(([group, members]) => {
        if (group === undefined) return <div class="card">{rows(members)}</div>;
        const status = worst(members.map((member) => member.status));
        const open = status !== "operational" || members.some(hasTroubledRegion) || components.length <= FOLD_ABOVE;
        return (
          <details key={group} class="card group" data-status={status} open={open}>
            <summary>
              <b>{group}</b>
              <small>{t("component.count", { count: members.length })}</small>
              <PageStatus status={status} />
            </summary>
            {rows(members)}
          </details>
        );
      })}
    </section>
  );
}
