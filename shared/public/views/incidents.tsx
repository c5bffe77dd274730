import type { Incident } from "../../incidents/model.ts";
import { timeOpen } from "../../incidents/timeline.ts";
import { plural } from "../../lib/text.ts";
import { incidentPath } from "../report.ts";
import { Badge } from "./parts/badge.tsx";
import { formatDuration, humanize } from "./parts/format.ts";
import { Mark } from "./parts/mark.tsx";
import { IMPACT_TONES, incidentTone } from "./parts/tone.ts";
import { Updates } from "./parts/updates.tsx";
import { Affected, PageTime } from "./view.tsx";

const lasted = (incident: Incident, resolvedAt: string) => formatDuration(timeOpen(incident, Date.parse(resolvedAt)));

const UPDATES_ON_FRONT_PAGE = 2;

export function OpenIncident({ incident }: { incident: Incident }) {
  const tone = incidentTone(incident);
  const earlier = incident.updates.length - UPDATES_ON_FRONT_PAGE;
  return (
    <article class={`card event ${tone}`}>
      <header class="spread">
        <h3>
          <a href={incidentPath(incident.id)}>{incident.title}</a>
        </h3>
        <Badge tone={tone}>{incident.impact === "none" ? "No" : humanize(incident.impact)} impact</Badge>
        <small class="since">
          Since <PageTime at={incident.intervals?.at(-1)?.start ?? incident.startedAt} />
        </small>
      </header>
      <Updates updates={incident.updates.slice(0, UPDATES_ON_FRONT_PAGE)} aside={({ at }) => <PageTime at={at} />} />
      <footer class="spread">
        <Affected ids={incident.components} />
        {earlier > 0 && <a href={incidentPath(incident.id)}>{plural(earlier, "earlier update")}</a>}
      </footer>
    </article>
  );
}

export function IncidentList({ incidents }: { incidents: Incident[] }) {
  return (
    <ul class="card rows">
      {incidents.map((incident) => (
        <li key={incident.id} class="entry">
          <Mark tone={IMPACT_TONES[incident.impact]} />
          <a href={incidentPath(incident.id)}>{incident.title}</a>
          <span>
            {incident.resolvedAt ? `Resolved in ${lasted(incident, incident.resolvedAt)}` : humanize(incident.status)}
          </span>
          <small>
            <PageTime at={incident.startedAt} /> · {incident.impact === "none" ? "no" : incident.impact} impact
          </small>
        </li>
      ))}
    </ul>
  );
}

export function IncidentPage({ incident }: { incident: Incident }) {
  const { title, status, impact, startedAt, resolvedAt, updates, components } = incident;
  return (
    <>
      <div class="intro">
        <Badge tone={incidentTone(incident)}>{humanize(status)}</Badge>
        <h1>{title}</h1>
        <Affected ids={components} />
      </div>
      <dl class="card facts">
        <div>
          <dt>Began</dt>
          <dd>
            <PageTime at={startedAt} format="full" />
          </dd>
        </div>
        <div>
          <dt>Lasted</dt>
          <dd>{resolvedAt ? lasted(incident, resolvedAt) : "Still open"}</dd>
        </div>
        <div>
          <dt>Impact</dt>
          <dd>{humanize(impact)}</dd>
        </div>
      </dl>
      <section>
        <h2>Updates</h2>
        <div class={`card padded ${IMPACT_TONES[impact]}`}>
          <Updates updates={updates} aside={({ at }) => <PageTime at={at} />} />
        </div>
      </section>
    </>
  );
}
