import { useMemo } from "preact/hooks";
import type { Page as List } from "../../../api/paging.ts";
import { groupBy } from "../../../collections.ts";
import type { Deployment } from "../../../deployments/model.ts";
import type { OperatorIncident } from "../../../status/operator-model.ts";
import { DAY, iso } from "../../../time.ts";
import { Badge } from "../../badge.tsx";
import { humanize } from "../../format.ts";
import { IMPACT_TONES } from "../../tone.ts";
import { lengthOf } from "../incidents/state.tsx";
import { SelectFilter, useParam } from "../kit/filters.tsx";
import { Section } from "../kit/page.tsx";
import { url, withQuery } from "../kit/request.ts";
import { Callout, Empty, Loaded, ShowMore } from "../kit/states.tsx";
import { formatTime } from "../kit/time.tsx";
import { useList, usePagedList } from "../kit/use-data.ts";
import { Answer } from "../parts/views.tsx";
import { dotted, shortRevision } from "../parts/words.ts";
import { type Entry, entriesOf, incidentsSince } from "./entries.ts";
import { Lanes } from "./lanes.tsx";
import { ScopeFilters, useDeliveryScope } from "./scope.tsx";
import { formatSeconds, PHASE_TONES, placeOf, SOURCE_NAMES, timelineInWords } from "./words.ts";

const PERIODS: [number, ...number[]] = [7, 1, 30, 90];
const PHASES = [
  { value: "", label: "Any outcome" },
  ...Object.keys(PHASE_TONES).map((value) => ({ value, label: humanize(value) })),
];

const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" });

const Clock = ({ at }: { at: string }) => (
  <time dateTime={at} title={formatTime(at, "full")}>
    {clock.format(new Date(at))}
  </time>
);

function DeploymentRow({ deployment, nested }: { deployment: Deployment; nested?: boolean }) {
  const { id, phase, application, source, revisions, rollback, actor, message, durationSeconds, startedAt } =
    deployment;
  return (
    <li class={nested ? "entry nested" : "entry"}>
      <Clock at={startedAt} />
      <Badge tone={PHASE_TONES[phase]}>{humanize(phase)}</Badge>
      <div>
        <a class="name" href={url`/ops/deployments?id=${id}`}>
          {application}
        </a>{" "}
        to {placeOf(deployment)} <code>{revisions.map(shortRevision).join(", ")}</code>{" "}
        {rollback && <Badge>Rollback</Badge>}
        {phase !== "succeeded" && message && <p class="quiet">{message}</p>}
      </div>
      <small>
        {dotted(SOURCE_NAMES[source], actor, durationSeconds !== undefined && formatSeconds(durationSeconds))}
      </small>
    </li>
  );
}

function Rows({ entry }: { entry: Entry }) {
  if ("deployment" in entry) {
    return (
      <>
        <DeploymentRow deployment={entry.deployment} />
        {entry.children.map((child) => (
          <DeploymentRow key={child.id} deployment={child} nested />
        ))}
      </>
    );
  }
  const { id, title, impact, status, draft, startedAt } = entry.incident;
  return (
    <li class={`entry incident ${IMPACT_TONES[impact]}`}>
      <Clock at={startedAt} />
      <Badge tone={IMPACT_TONES[impact]}>Incident</Badge>
      <div>
        <a class="name" href={url`/ops/incidents?id=${id}`}>
          {title}
        </a>
      </div>
      <small>{dotted(draft && "Draft", humanize(status), lengthOf(entry.incident))}</small>
    </li>
  );
}

function Record({ list, incidents, since }: { list: List<Deployment>; incidents: OperatorIncident[]; since: number }) {
  // What has not been loaded must not look like a quiet spell.
  const oldest = list.page.hasMore ? list.items.at(-1) : undefined;
  const start = oldest ? Date.parse(oldest.startedAt) : since;
  const shown = incidentsSince(incidents, start);
  const days = groupBy(entriesOf(list.items, shown), ({ at }) => formatTime(at, "day"));
  return (
    <>
      {list.items.length > 0 ? (
        <Lanes deployments={list.items} incidents={shown} span={{ start, end: Date.now() }} />
      ) : (
        <Empty title="No deployments">
          They are read from Argo CD, Argo Rollouts and Flux in your clusters, or arrive by{" "}
          <a href="/ops/deployments?view=webhooks">webhook</a>.
        </Empty>
      )}
      {[...days].map(([day, entries]) => (
        <Section key={day} title={day}>
          <ol class="card rows entries">
            {entries.map((entry) => (
              <Rows key={entry.id} entry={entry} />
            ))}
          </ol>
        </Section>
      ))}
    </>
  );
}

export function Timeline() {
  const { days, ...scope } = useDeliveryScope(PERIODS);
  const [phase] = useParam("phase");
  const since = useMemo(() => Date.now() - days * DAY, [days]);
  const data = usePagedList<List<Deployment>>(withQuery("/api/deployments", { ...scope, phase, since: iso(since) }));
  const incidents = useList<List<OperatorIncident>>("/api/ops/incidents");
  return (
    <>
      <ScopeFilters periods={PERIODS}>
        <SelectFilter label="Outcome" param="phase" options={PHASES} />
      </ScopeFilters>
      {incidents.error && data.value && !data.error && (
        <Callout tone="warn" title="Incidents may be missing.">
          {incidents.error.message}
        </Callout>
      )}
      <Loaded data={data}>
        {(list) => (
          <>
            <Answer>{timelineInWords(list.items, days, list.page.hasMore)}</Answer>
            <Record list={list} incidents={incidents.value?.items ?? []} since={since} />
          </>
        )}
      </Loaded>
      <ShowMore more={data.more} />
    </>
  );
}
