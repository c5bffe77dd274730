import { useMemo } from "preact/hooks";
import type { Deployment } from "../../../shared/deployments/model.ts";
import type { OperatorIncident } from "../../../shared/incidents/model.ts";
import { groupBy } from "../../../shared/lib/collections.ts";
import type { Page as List } from "../../../shared/lib/paging.ts";
import { DAY, iso } from "../../../shared/lib/time.ts";

import { humanize } from "../../../shared/public/views/parts/format.ts";

import { SelectFilter, useParam } from "../kit/filters.tsx";
import { Section } from "../kit/page.tsx";
import { Callout, Empty, Loaded, ShowMore } from "../kit/states.tsx";
import { formatTime } from "../kit/time.tsx";
import { useList, usePagedList } from "../kit/use-data.ts";
import { Answer } from "../parts/views.tsx";
import { incidentsSince, timelineEntries } from "./entries.ts";
import { Lanes } from "./lanes.tsx";
import { Rows } from "./rows.tsx";
import { ScopeFilters, useDeliveryScope } from "./scope.tsx";
import { PHASE_TONES, timelineInWords } from "./words.ts";

const PERIODS = { choices: [1, 7, 30, 90], usual: 7 };
const PHASES = [
  { value: "", label: "Any outcome" },
  ...Object.keys(PHASE_TONES).map((value) => ({ value, label: humanize(value) })),
];

function Days({ list, incidents, since }: { list: List<Deployment>; incidents: OperatorIncident[]; since: number }) {
  // What has not been loaded must not look like a quiet spell.
  const oldest = list.page.hasMore ? list.items.at(-1) : undefined;
  const start = oldest ? Date.parse(oldest.startedAt) : since;
  const shown = incidentsSince(incidents, start);
  const days = groupBy(timelineEntries(list.items, shown), ({ at }) => formatTime(at, "day"));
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
  const data = usePagedList("/api/deployments", { ...scope, phase, since: iso(since) });
  const incidents = useList("/api/ops/incidents");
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
            <Days list={list} incidents={incidents.value?.items ?? []} since={since} />
          </>
        )}
      </Loaded>
      <ShowMore more={data.more} />
    </>
  );
}
