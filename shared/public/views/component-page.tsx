import type { PublicComponent } from "../../status/model.ts";
import { incidentPath } from "../report.ts";
import { ComponentStatus, recordInWords } from "./components.tsx";
import { anchorOf, DAYS_SHOWN, dateIncidents, formatDates, toRuns } from "./days.ts";
import { Mark } from "./parts/mark.tsx";
import { STATUS_TONES } from "./parts/tone.ts";
import { PageLink, useView } from "./view.tsx";

/** What a component's bar shows, as text and links that need neither a pointer nor JavaScript. */
export function ComponentPage({ component }: { component: PublicComponent }) {
  const view = useView();
  const { t } = view;
  const record = view.uptime(DAYS_SHOWN, component.id).components.find(({ id }) => id === component.id);
  const days = record?.days ?? [];
  const thisYear = days.at(-1)?.date.slice(0, 4) ?? "";
  const incidents = view.incidents.filter(({ components }) => components.includes(component.id));
  const runs = toRuns(days, dateIncidents(incidents, view.page.timeZone), t).reverse();
  return (
    <>
      <div class="intro">
        <ComponentStatus component={component} />
        <h1>{component.name}</h1>
        {component.description && <p class="quiet">{component.description}</p>}
      </div>
      <section>
        <div class="spread">
          <h2>{t("uptime.lastDays", { count: DAYS_SHOWN })}</h2>
          <small>{recordInWords(record, t)}</small>
        </div>
        <ol class="card rows">
          {runs.map((run) => (
            <li key={run.from} id={anchorOf(run)} class="day">
              <Mark tone={STATUS_TONES[run.status]} />
              <h3>{formatDates(run, thisYear, t.locale)}</h3>
              <p class="quiet">{run.summary.join(" · ")}</p>
              {run.incidents.map(({ id, title }) => (
                <PageLink key={id} href={incidentPath(id)}>
                  {title}
                </PageLink>
              ))}
            </li>
          ))}
        </ol>
        <small>{t("uptime.timeZone", { zone: view.page.timeZone })}</small>
      </section>
    </>
  );
}
