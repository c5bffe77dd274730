import { sortBy } from "../../lib/collections.ts";
import { Banner } from "./banner.tsx";
import { Components } from "./components.tsx";
import { IncidentList, OpenIncident } from "./incidents.tsx";
import { MaintenanceList } from "./maintenance.tsx";
import { Subscribe } from "./subscribe.tsx";
import { PageLink, useView } from "./view.tsx";

const RECENT_INCIDENTS = 5;

export function HomePage() {
  const { report, incidents, t } = useView();
  const past = incidents.filter(({ resolvedAt }) => resolvedAt).slice(0, RECENT_INCIDENTS);
  const running = report.maintenance.filter(({ status }) => status === "in_progress");
  const coming = sortBy(
    report.maintenance.filter(({ status }) => status === "scheduled"),
    ({ start }) => Date.parse(start),
  );
  return (
    <>
      <Banner next={coming[0]} />
      {report.incidents.length > 0 && (
        <section id="incidents">
          <h2>{t("home.incidents")}</h2>
          {report.incidents.map((incident) => (
            <OpenIncident key={incident.id} incident={incident} />
          ))}
        </section>
      )}
      {running.length > 0 && (
        <section id="running">
          <h2>{t("home.runningMaintenance")}</h2>
          <MaintenanceList windows={running} />
        </section>
      )}
      <Components />
      {coming.length > 0 && (
        <section id="maintenance">
          <h2>{t("home.comingMaintenance")}</h2>
          <MaintenanceList windows={coming} />
        </section>
      )}
      <section id="past">
        <div class="spread">
          <h2>{t("home.pastIncidents")}</h2>
          <PageLink href="/history">{t("home.fullHistory")}</PageLink>
        </div>
        {past.length > 0 ? <IncidentList incidents={past} /> : <p class="card empty">{t("home.noPastIncidents")}</p>}
      </section>
      <Subscribe />
    </>
  );
}
