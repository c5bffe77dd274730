import type { ComponentChildren } from "preact";
import { groupBy } from "../../lib/collections.ts";
import { plural } from "../../lib/text.ts";
import type { PublicView } from "../report.ts";
import { IncidentList } from "./incidents.tsx";
import { MaintenanceList } from "./maintenance.tsx";
import { MonthlyUptime, uptimePages } from "./monthly-uptime.tsx";
import { dateFormat } from "./parts/format.ts";
import { useView } from "./view.tsx";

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
  noun: string;
  startOf: (item: T) => string;
  list: (items: T[]) => ComponentChildren;
}

function Months<T>({ all, page, timeZone, noun, startOf, list }: MonthsProps<T>) {
  const months = dateFormat("month", timeZone);
  if (all.length === 0) return <p class="card empty">No {noun}s on record.</p>;

  const monthOf = (item: T) => months.format(Date.parse(startOf(item)));
  const whole = groupBy(all, monthOf);
  return [...groupBy(all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE), monthOf)].map(([month, items]) => (
    <section key={month}>
      <div class="spread">
        <h2>{month}</h2>
        <small>{plural(whole.get(month)?.length ?? 0, noun)}</small>
      </div>
      {list(items)}
    </section>
  ));
}

export function HistoryPage({ show, page, zone }: HistoryQuery) {
  const view = useView();
  const timeZone = zone ?? view.page.timeZone;
  return (
    <>
      <div class="intro spread" data-zone={timeZone}>
        <h1>History</h1>
        <nav class="tabs" aria-label="Kind of event">
          <a href="/history" aria-current={show === "incidents" ? "page" : undefined}>
            Incidents
          </a>
          <a href="/history?show=maintenance" aria-current={show === "maintenance" ? "page" : undefined}>
            Maintenance
          </a>
          <a href="/history?show=uptime" aria-current={show === "uptime" ? "page" : undefined}>
            Uptime
          </a>
        </nav>
      </div>
      {show === "uptime" && <MonthlyUptime page={page} />}
      {show === "incidents" && (
        <Months
          all={view.incidents}
          page={page}
          timeZone={timeZone}
          noun="incident"
          startOf={({ startedAt }) => startedAt}
          list={(incidents) => <IncidentList incidents={incidents} />}
        />
      )}
      {show === "maintenance" && (
        <Months
          all={pastMaintenance(view)}
          page={page}
          timeZone={timeZone}
          noun="maintenance window"
          startOf={({ start }) => start}
          list={(windows) => <MaintenanceList windows={windows} />}
        />
      )}
      <p class="spread">
        <span>{page > 1 && <a href={`/history?show=${show}&page=${page - 1}`}>Newer</a>}</span>
        {page < historyPages(view, show) && <a href={`/history?show=${show}&page=${page + 1}`}>Older</a>}
      </p>
    </>
  );
}
