import type { DemandGroup, DemandState } from "../../../shared/capacity/model/demand.ts";
import { sortBy } from "../../../shared/lib/collections.ts";
import { plural } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { humanize } from "../../../shared/public/views/parts/format.ts";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import { SelectFilter, useParam } from "../kit/filters.tsx";
import { Empty, Loaded, ShowMore } from "../kit/states.tsx";
import { Ago } from "../kit/time.tsx";
import { usePagedList } from "../kit/use-data.ts";
import type { InCluster } from "../parts/cluster-page.tsx";
import { CutShort, Facts, tags } from "../parts/facts.tsx";
import { ResourceLink, resourceLink } from "../parts/links.tsx";
import { Narrowed } from "../parts/narrowed.tsx";
import { Answer } from "../parts/views.tsx";
import { spaced, taintInWords } from "../parts/words.ts";
import { reasonFor } from "./coverage.tsx";
import { Evaluations } from "./evaluations.tsx";
import { Issues } from "./issues.tsx";
import { AmountsCell } from "./members.tsx";
import { DEMAND_STATES, DEMAND_WORDS, demandInWords } from "./words.ts";

const STATES: Record<DemandState, { tone: Tone; label: string; meaning: string }> = {
  blocked: { tone: "bad", label: "Blocked", meaning: "Waiting will not place these pods: something has to change." },
  held: { tone: "info", label: "Held", meaning: "A scheduling gate holds these pods until its controller lifts it." },
  unknown: { tone: "muted", label: "Unclear", meaning: "More nodes may or may not place these pods." },
  awaiting_capacity: {
    tone: "warn",
    label: "Awaiting capacity",
    meaning: "A suitable new node would place these pods.",
  },
  waiting_for_scheduler: {
    tone: "info",
    label: "Not tried yet",
    meaning: "The scheduler has not judged these pods yet.",
  },
};

function Group({ cluster, group }: { cluster: string; group: DemandGroup }) {
  const { owner, state, podCount, pods, schedulerReasons, schedulingSignature, nominatedPodCount } = group;
  const { constraints, tolerations } = schedulingSignature;
  const { tone, label, meaning } = STATES[state];
  const facts = {
    "Each pod asks for": <AmountsCell of={group.perPodRequests} />,
    "In all": podCount > 1 && <AmountsCell of={group.aggregateRequests} />,
    "Preempting others": nominatedPodCount && plural(nominatedPodCount, "pod"),
    Constraints: tags(
      constraints.map(
        ({ predicate, key, operator = "", values }) => `${key ?? predicate} ${operator} ${values.join(", ")}`,
      ),
    ),
    Tolerates: tags(tolerations.map(taintInWords)),
  };
  return (
    <article class="card demand" aria-label={owner?.name ?? group.namespace}>
      <header class="padded">
        <div class="spread">
          <h2>
            {owner ? <ResourceLink cluster={cluster} to={owner} /> : group.namespace} <Badge tone={tone}>{label}</Badge>
          </h2>
          <small>
            {plural(podCount, "pod")}, the first created <Ago at={group.firstSeen} />
          </small>
        </div>
        <p>{meaning}</p>
      </header>
      <div class="padded stack">
        {/* An issue of the scheduler's own only repeats the reasons below. */}
        <Issues issues={group.issues.filter(({ reason }) => reason !== "Unschedulable")} />
        {schedulerReasons.length > 0 && (
          <div class="lines">
            <h3>What the scheduler says of today's nodes</h3>
            <ul class="notes">
              {schedulerReasons.map(({ code, message }) => (
                <li key={code + message}>{message ?? spaced(code)}</li>
              ))}
            </ul>
            <CutShort shown={schedulerReasons.length} total={group.schedulerReasonsMeta.total} />
          </div>
        )}
        <Evaluations cluster={cluster} group={group} />
        <Facts of={facts} />
      </div>
      <details class="fold">
        <summary>{plural(podCount, "pod")}</summary>
        <div class="lines">
          {pods.map(({ ref }) => (
            <a key={ref.name} href={resourceLink(cluster, ref)}>
              {ref.name}
            </a>
          ))}
          <CutShort shown={pods.length} total={podCount} />
        </div>
      </details>
    </article>
  );
}

const STATE_OPTIONS = [
  { value: "", label: "Any state" },
  ...DEMAND_STATES.map((value) => ({ value, label: humanize(DEMAND_WORDS[value]) })),
];

export function DemandTab({ cluster: { name } }: InCluster) {
  const [state] = useParam("state");
  const [pool] = useParam("pool");
  const [pod] = useParam("pod");
  const data = usePagedList("/api/clusters/{cluster}/capacity/demand", { cluster: name, limit: 25, state, pool, pod });
  return (
    <>
      <div class="filters">
        <SelectFilter label="State" param="state" options={STATE_OPTIONS} />
        <Narrowed param="pod" label="Pod" />
        <Narrowed param="pool" label="Against pool" />
      </div>
      <Loaded data={data}>
        {({ summary, items, coverage }) =>
          summary ? (
            <>
              <Answer>{demandInWords(summary, coverage.pods.status === "available")}</Answer>
              {sortBy(items, (group) => DEMAND_STATES.indexOf(group.state)).map((group) => (
                <Group key={group.id} cluster={name} group={group} />
              ))}
              {items.length === 0 && (
                <Empty title={summary.total.podCount > 0 ? "No pending pod matches" : "Nothing is waiting for a node"}>
                  A pod that has a node but does not start is under Resources.
                </Empty>
              )}
            </>
          ) : (
            <Empty title="Not observed">
              <Answer>Whether any pod is pending is not known.</Answer>
              {reasonFor(coverage.pods) ?? "The cluster is still being read."}
            </Empty>
          )
        }
      </Loaded>
      <ShowMore more={data.more} />
    </>
  );
}
