import type {
  ActivityResponse,
  ActivityState,
  ActivityType,
  Episode,
} from "../../../shared/capacity/model/activity.ts";
import { sumBy } from "../../../shared/lib/collections.ts";
import { humanize, plural } from "../../../shared/lib/text.ts";
import { SECOND } from "../../../shared/lib/time.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { formatDuration } from "../../../shared/public/views/parts/format.ts";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import { SelectFilter, useParam } from "../kit/filters.tsx";
import { Callout, Empty, Loaded, ShowMore } from "../kit/states.tsx";
import { formatTime, LocalTime } from "../kit/time.tsx";
import { usePagedList } from "../kit/use-data.ts";
import type { InCluster } from "../parts/cluster-page.tsx";
import { CutShort, Facts } from "../parts/facts.tsx";
import { capacityLink } from "../parts/links.tsx";
import { Narrowed } from "../parts/narrowed.tsx";
import { Answer } from "../parts/views.tsx";
import { reasonFor } from "./coverage.tsx";

const TONES: Record<ActivityState, Tone> = {
  open: "info",
  completed: "good",
  ended: "muted",
  failed: "bad",
  observed: "info",
  blocked: "warn",
  unknown: "muted",
};

const TYPES: ActivityType[] = [
  "provision",
  "launch_failure",
  "registration_failure",
  "initialization_failure",
  "disruption",
  "interruption",
  "termination",
  "config_change",
];
const TYPE_OPTIONS = [{ value: "", label: "Any type" }, ...TYPES.map((value) => ({ value, label: humanize(value) }))];

function inWords({ items, observation, page }: ActivityResponse): string {
  const since = `The record has been kept since ${formatTime(observation.startedAt)}.`;
  if (items.length === 0) return `No episode matches. ${since}`;
  const failed = sumBy(items, ({ state }) => Number(state === "failed"));
  return `Of ${page.hasMore ? "the latest " : ""}${plural(items.length, "episode")}, ${failed || "none"} failed. ${since}`;
}

function Row({ cluster, episode }: { cluster: string; episode: Episode }) {
  const { type, state, summary, startedAt, durationSeconds, pool, claim, node, evidence, evidenceMeta } = episode;
  const facts = {
    Type: humanize(type),
    Pool: pool && <a href={capacityLink(cluster, { pool: pool.ref.name })}>{pool.ref.name}</a>,
    Claim: claim?.ref.name,
    Node: node?.ref.name,
    Took: durationSeconds ? formatDuration(durationSeconds * SECOND) : undefined,
  };
  return (
    <details class="fold episode">
      <summary>
        <span>
          <Badge tone={TONES[state]}>{humanize(state)}</Badge>
        </span>
        <span>{summary}</span>
        <small>
          <LocalTime at={startedAt} />
        </small>
      </summary>
      <div class="stack">
        <Facts of={facts} />
        <ol class={`updates ${TONES[state]}`}>
          {evidence.toReversed().map(({ at, reasonCode, rawReason, rawMessage, relationship }) => (
            <li key={at + reasonCode}>
              <p class="update-head">
                <b>{rawReason ?? humanize(reasonCode)}</b> <LocalTime at={at} />
              </p>
              {rawMessage && <p>{rawMessage}</p>}
              {relationship === "correlated" && <small>Linked by timing only</small>}
            </li>
          ))}
        </ol>
        <CutShort shown={evidence.length} total={evidenceMeta.total} />
      </div>
    </details>
  );
}

function Episodes({ cluster, activity }: { cluster: string; activity: ActivityResponse }) {
  const { items, state, observation, coverage } = activity;
  if (state === "not_detected" && items.length === 0) {
    return (
      <Empty title="Activity needs Karpenter">
        <Answer>Karpenter is not installed, so no launches or disruptions are recorded.</Answer>
        The overview's history shows how allocatable has changed.
      </Empty>
    );
  }
  const events = reasonFor(coverage.karpenterObjectEvents);
  return (
    <>
      <Answer>{inWords(activity)}</Answer>
      {events && (
        <Callout tone="warn" title="Events were not read in full:">
          {events}
        </Callout>
      )}
      {observation.gaps.length > 0 && (
        <Callout tone="info" title={`The record has ${plural(observation.gaps.length, "gap")}.`}>
          Changes may have been missed before{" "}
          {observation.gaps.map(({ detectedAt }) => formatTime(detectedAt)).join("; ")}.
        </Callout>
      )}
      {items.length === 0 ? (
        <Empty title="No episodes">Launches, disruptions and changes to pools appear here.</Empty>
      ) : (
        <div class="card">
          {items.map((episode) => (
            <Row key={episode.id} cluster={cluster} episode={episode} />
          ))}
        </div>
      )}
    </>
  );
}

export function Activity({ cluster: { name } }: InCluster) {
  const [type] = useParam("type");
  const [pool] = useParam("pool");
  const data = usePagedList("/api/clusters/{cluster}/capacity/activity", { cluster: name, type, pool });
  return (
    <>
      <div class="filters">
        <SelectFilter label="Type" param="type" options={TYPE_OPTIONS} />
        <Narrowed param="pool" label="Pool" />
      </div>
      <Loaded data={data}>{(activity) => <Episodes cluster={name} activity={activity} />}</Loaded>
      <ShowMore more={data.more} />
    </>
  );
}
