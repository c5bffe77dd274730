import type { ComponentChildren } from "preact";
import { groupBy } from "../../lib/collections.ts";
import type { PublicView } from "../report.ts";
import { IncidentList } from "./incidents.tsx";
import { MaintenanceList } from "./maintenance.tsx";
import { MonthlyUptime, uptimePages } from "./monthly-uptime.tsx";
import { dateFormat } from "./parts/format.ts";
import { PageLink, useView } from "./view.tsx";

export interface HistoryQuery {
  show: "incidents" | "maintenance" | "uptime";
  page: number;
  /** The zone whose months group the list. The page's script asks for the reader's. */
  zone?: string;
}

const PAGE_SIZE = 50;

const pastMaintenance = (view: PublicView) => view.maintenance.filter(({ status }) => status === "completed").reverse();

export const historyPages = (view: PublicView, show: HistoryQuery["show"]): number =>
  show === "uptime"
    ? uptimePages(view)
    : Math.max(1, Math.ceil((show === "incidents" ? view.incidents : pastMaintenance(view)).length / PAGE_SIZE));

interface MonthsProps<T> {
  all: T[];
  page: number;
  timeZone: string;
  show: "incidents" | "maintenance";
  startOf: (item: T) => string;
  list: (items: T[]) => ComponentChildren;
}

function Months<T>({ all, page, timeZone, show, startOf, list }: MonthsProps<T>) {
  const { t } = useView();
  const months = dateFormat("month", timeZone, t.locale);
  if (all.length === 0) return <p class="card empty">{t(`history.${show}.none`)}</p>;

  const monthOf = (item: T) => months.format(Date.parse(startOf(item)));
  const whole = groupBy(all, monthOf);
  return [...groupBy(all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE), monthOf)].map(([month, items]) => (
    <section key={month}>
      <div class="spread">
        <h2>{month}</h2>
        <small>{t(`history.${show}.count`, { count: whole.get(month)?.length ?? 0 })}</small>
      </div>
      {list(items)}
    </section>
  ));
}

export function HistoryPage({ show, page, zone }: HistoryQuery) {
  const view = useView();
  const { t } = view;
  const timeZone = zone ?? view.page.timeZone;
  return (
    <>
      <div class="intro spread" data-zone={timeZone}>
        <h1>{t("history.title")}</h1>
        <nav class="tabs" aria-label={t("history.kind")}>
          <PageLink href="/history" aria-current={show === "incidents" ? "page" : undefined}>
            {t("history.incidents")}
          </PageLink>
          <PageLink href="/history?show=maintenance" aria-current={show === "maintenance" ? "page" : undefined}>
            {t("history.maintenance")}
          </PageLink>
          <PageLink href="/history?show=uptime" aria-current={show === "uptime" ? "page" : undefined}>
            {t("history.uptime")}
          </PageLink>
        </nav>
      </div>
      {show === "uptime" && <MonthlyUptime page={page} />}
      {show === "incidents" && (
        <Months
          all={view.incidents}
          page={page}
          timeZone={timeZone}
          show={show}
          startOf={({ startedAt }) => startedAt}
          list={(incidents) => <IncidentList incidents={incidents} />}
        />
      )}
      {show === "maintenance" && (
        <Months
          all={pastMaintenance(view)}
          page={page}
          timeZone={timeZone}
          show={show}
          startOf={({ start }) => start}
          list={(windows) => <MaintenanceList windows={windows} />}
        />
      )}
      <p class="spread">
        <span>
          {page > 1 && <PageLink href={`/history?show=${show}&page=${page - 1}`}>{t("history.newer")}</PageLink>}
        </span>
        {page < historyPages(view, show) && (
          <PageLink href={`/history?show=${show}&page=${page + 1}`}>{t("history.older")}</PageLink>
        )}
      </p>
    </>
  );
}
