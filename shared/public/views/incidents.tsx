import type { Incident } from "../../incidents/model.ts";
import { timeOpen } from "../../incidents/timeline.ts";
import type { Translator } from "../../languages/translator.ts";
import { incidentPath } from "../report.ts";
import { Badge } from "./parts/badge.tsx";
import { formatDuration } from "./parts/format.ts";
import { Mark } from "./parts/mark.tsx";
import { IMPACT_TONES, incidentTone } from "./parts/tone.ts";
import { Updates } from "./updates.tsx";
import { Affected, PageLink, PageTime, useView } from "./view.tsx";

const lasted = (t: Translator, incident: Incident, resolvedAt: string) =>
  formatDuration(timeOpen(incident, Date.parse(resolvedAt)), (count, unit) => t(`duration.${unit}`, { count }));

const UPDATES_ON_FRONT_PAGE = 2;

export function OpenIncident({ incident }: { incident: Incident }) {
  const { t } = useView();
  const tone = incidentTone(incident);
  const earlier = incident.updates.length - UPDATES_ON_FRONT_PAGE;
  return (
    <article class={`card event ${tone}`}>
      <header class="spread">
        <h3>
          <PageLink href={incidentPath(incident.id)}>{incident.title}</PageLink>
        </h3>
        <Badge tone={tone}>{t(`impact.label.${incident.impact}`)}</Badge>
        <small class="since">
          {t.rich("incident.since", {
            time: <PageTime at={incident.intervals?.at(-1)?.start ?? incident.startedAt} />,
          })}
        </small>
      </header>
      <Updates updates={incident.updates.slice(0, UPDATES_ON_FRONT_PAGE)} />
      <footer class="spread">
        <Affected ids={incident.components} />
        {earlier > 0 && (
          <PageLink href={incidentPath(incident.id)}>{t("incident.earlierUpdates", { count: earlier })}</PageLink>
        )}
      </footer>
    </article>
  );
}

export function IncidentList({ incidents }: { incidents: Incident[] }) {
  const { t } = useView();
  return (
    <ul class="card rows">
      {incidents.map((incident) => (
        <li key={incident.id} class="entry">
          <Mark tone={IMPACT_TONES[incident.impact]} />
          <PageLink href={incidentPath(incident.id)}>{incident.title}</PageLink>
          <span>
            {incident.resolvedAt
              ? t("incident.resolvedIn", { duration: lasted(t, incident, incident.resolvedAt) })
              : t(`incident.${incident.status}`)}
          </span>
          <small>
            <PageTime at={incident.startedAt} /> · {t(`impact.label.${incident.impact}`)}
          </small>
        </li>
      ))}
    </ul>
  );
}

export function IncidentPage({ incident }: { incident: Incident }) {
  const { t } = useView();
  const { title, status, impact, startedAt, resolvedAt, updates, components } = incident;
  return (
    <>
      <div class="intro">
        <Badge tone={incidentTone(incident)}>{t(`incident.${status}`)}</Badge>
        <h1>{title}</h1>
        <Affected ids={components} />
      </div>
      <dl class="card facts">
        <div>
          <dt>{t("incident.began")}</dt>
          <dd>
            <PageTime at={startedAt} format="full" />
          </dd>
        </div>
        <div>
          <dt>{t("incident.lasted")}</dt>
          <dd>{resolvedAt ? lasted(t, incident, resolvedAt) : t("incident.stillOpen")}</dd>
        </div>
        <div>
          <dt>{t("impact.title")}</dt>
          <dd>{t(`impact.${impact}`)}</dd>
        </div>
      </dl>
      <section>
        <h2>{t("incident.updates")}</h2>
        <div class={`card padded ${IMPACT_TONES[impact]}`}>
          <Updates updates={updates} />
        </div>
      </section>
    </>
  );
}
