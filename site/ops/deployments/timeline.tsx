import { useMemo } from "preact/hooks";
import type { Deployment } from "../../../shared/deployments/model.ts";
import type { OperatorIncident } from "../../../shared/incidents/model.ts";
import { groupBy } from "../../../shared/lib/collections.ts";
import type { Page as List } from "../../../shared/lib/paging.ts";
import { DAY, iso } from "../../../shared/lib/time.ts";

import { SearchFilter, SelectFilter, useParam } from "../kit/filters.tsx";
import { Section } from "../kit/page.tsx";
import { Callout, Empty, Loaded, ShowMore } from "../kit/states.tsx";
import { formatTime } from "../kit/time.tsx";
import { useList, usePagedList } from "../kit/use-data.ts";
import { Narrowed } from "../parts/narrowed.tsx";
import { Answer } from "../parts/views.tsx";
import { incidentsSince, timelineEntries } from "./entries.ts";
import { Lanes } from "./lanes.tsx";
import { Rows } from "./rows.tsx";
import { ScopeFilters, TIMELINE_PERIODS, useDeliveryScope } from "./scope.tsx";
import { OUTCOME_LABELS, timelineInWords } from "./words.ts";

const OUTCOME_OPTIONS = [
  { value: "", label: "Any outcome" },
  ...Object.entries(OUTCOME_LABELS).map(([value, { word }]) => ({ value, label: word })),
];

interface DaysProps {
  list: List<Deployment>;
  incidents: OperatorIncident[];
  since: number;
  isFiltered: boolean;
}

function Days({ list, incidents, since, isFiltered }: DaysProps) {
  // What has not been loaded must not look like a quiet spell.
  const oldest = list.page.hasMore ? list.items.at(-1) : undefined;
  const start = oldest ? Date.parse(oldest.startedAt) : since;
  const shown = incidentsSince(incidents, start);
  const days = groupBy(timelineEntries(list.items, shown), ({ at }) => formatTime(at, "day"));
  return (
    <>
      {list.items.length > 0 ? (
        <Lanes deployments={list.items} incidents={shown} span={{ start, end: Date.now() }} />
      ) : isFiltered ? (
        <Empty title="Nothing matches">Try fewer filters, or a longer period.</Empty>
      ) : (
        <Empty title="No deployments">
          They are read from the workloads, Argo CD, Argo Rollouts and Flux in your clusters, or arrive by{" "}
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
  const { days, ...scope } = useDeliveryScope(TIMELINE_PERIODS);
  const [phase] = useParam("phase");
  const [outcome] = useParam("outcome");
  const [q] = useParam("q");
  const since = useMemo(() => Date.now() - days * DAY, [days]);
  const data = usePagedList("/api/deployments", { ...scope, phase, outcome, q, since: iso(since) });
  const isFiltered = Boolean(phase || outcome || q || scope.application || scope.cluster);
  const incidents = useList("/api/ops/incidents");
  return (
    <>
      <ScopeFilters periods={TIMELINE_PERIODS}>
        <SearchFilter label="Search deployments" />
        <SelectFilter label="Outcome" param="outcome" options={OUTCOME_OPTIONS} />
        <Narrowed param="phase" label="Phase" />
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
            <Days list={list} incidents={incidents.value?.items ?? []} since={since} isFiltered={isFiltered} />
          </>
        )}
      </Loaded>
      <ShowMore more={data.more} />
    </>
  );
}
