import type {
  Constraint,
  DemandDiagnosis,
  DemandGroup,
  DemandState,
  WaitingDaemonSet,
} from "../../../shared/capacity/model/demand.ts";
import { groupBy, sortBy } from "../../../shared/lib/collections.ts";
import { humanize, plural } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import { SelectFilter, useParam } from "../kit/filters.tsx";
import { Empty, Loaded, ShowMore } from "../kit/states.tsx";
import { Ago } from "../kit/time.tsx";
import { usePagedList } from "../kit/use-data.ts";
import type { InCluster } from "../parts/cluster-page.tsx";
import { CutShort, Facts, tags } from "../parts/facts.tsx";
import { ResourceLink, resourceLink, resourcesLink } from "../parts/links.tsx";
import { Narrowed } from "../parts/narrowed.tsx";
import { Answer } from "../parts/views.tsx";
import { spaced, taintInWords } from "../parts/words.ts";
import { reasonFor } from "./coverage.tsx";
import { Evaluations } from "./evaluations.tsx";
import { Issues } from "./issues.tsx";
import { AmountsCell } from "./members.tsx";
import { DEMAND_STATES, DEMAND_WORDS, pendingInWords } from "./words.ts";

const STATES: Record<DemandState, { tone: Tone; label: string; meaning: string }> = {
  blocked: { tone: "bad", label: "Blocked", meaning: "Waiting will not place these pods: something has to change." },
  held: { tone: "info", label: "Held", meaning: "A scheduling gate holds these pods until its controller lifts it." },
  unknown: { tone: "muted", label: "Unclear", meaning: "More nodes may or may not place these pods." },
  awaiting_capacity: {
    tone: "warn",
    label: "Awaiting capacity",
    meaning: "No node that suits these pods has room for them.",
  },
  waiting_for_scheduler: {
    tone: "info",
    label: "Not tried yet",
    meaning: "The scheduler has not judged these pods yet.",
  },
};

const DIAGNOSES: Record<DemandDiagnosis["code"], { tone: Tone; label: string }> = {
  missing_claim: { tone: "bad", label: "Claim missing" },
  no_matching_node: { tone: "bad", label: "No node matches" },
  untolerated_taint: { tone: "bad", label: "Taint not tolerated" },
  too_large: { tone: "bad", label: "Too large for any node" },
  no_room: { tone: "warn", label: "No room" },
};

const constraintTags = (constraints: Constraint[]) =>
  tags(
    constraints.map(
      ({ predicate, key, operator = "", values }) => `${key ?? predicate} ${operator} ${values.join(", ")}`,
    ),
  );

/** A node must meet the whole selector, but only one of the affinity's terms. */
function constraintFacts(constraints: Constraint[]) {
  const terms = [
    ...groupBy(
      constraints.filter(({ term }) => term !== undefined),
      ({ term }) => term,
    ).values(),
  ];
  return {
    "Node selector": constraintTags(constraints.filter(({ term }) => term === undefined)),
    [terms.length > 1 ? "Node affinity, any one of" : "Node affinity"]: terms.length > 0 && (
      <div class="lines">
        {terms.map((term, index) => (
          <div key={index}>
            {index > 0 && "or "}
            {constraintTags(term)}
          </div>
        ))}
      </div>
    ),
  };
}

function SchedulerReasons({ reasons, total }: { reasons: DemandGroup["schedulerReasons"]; total: number }) {
  return reasons.length === 0 ? null : (
    <div class="lines">
      <h3>What the scheduler says of today's nodes</h3>
      <ul class="notes">
        {reasons.map(({ code, message }) => (
          <li key={code + message}>{message ?? spaced(code)}</li>
        ))}
      </ul>
      <CutShort shown={reasons.length} total={total} />
    </div>
  );
}

const PodList = ({ cluster, of }: { cluster: string; of: Pick<DemandGroup, "pods" | "podCount"> }) => (
  <details class="fold">
    <summary>{plural(of.podCount, "pod")}</summary>
    <div class="lines">
      {of.pods.map(({ ref }) => (
        <a key={ref.name} href={resourceLink(cluster, ref)}>
          {ref.name}
        </a>
      ))}
      <CutShort shown={of.pods.length} total={of.podCount} />
    </div>
  </details>
);

function DaemonSet({ cluster, daemonSet }: { cluster: string; daemonSet: WaitingDaemonSet }) {
  const { owner, podCount, schedulerReasons } = daemonSet;
  return (
    <article class="card demand" aria-label={owner.name}>
      <header class="padded">
        <div class="spread">
          <h2>
            <ResourceLink cluster={cluster} to={owner} /> <Badge tone="warn">DaemonSet</Badge>
          </h2>
          <small>{plural(podCount, "pod")}</small>
        </div>
        <p>Each of these pods can run only on its own node, so more nodes would not help.</p>
      </header>
      {schedulerReasons.length > 0 && (
        <div class="padded">
          <SchedulerReasons reasons={schedulerReasons} total={schedulerReasons.length} />
        </div>
      )}
      <PodList cluster={cluster} of={daemonSet} />
    </article>
  );
}

function Group({ cluster, group }: { cluster: string; group: DemandGroup }) {
  const { owner, state, diagnosis, podCount, schedulerReasons, schedulingSignature, nominatedPodCount } = group;
  const { constraints, tolerations } = schedulingSignature;
  const { tone, label } = diagnosis ? DIAGNOSES[diagnosis.code] : STATES[state];
  const facts = {
    "Each pod asks for": <AmountsCell of={group.perPodRequests} />,
    "In all": podCount > 1 && <AmountsCell of={group.aggregateRequests} />,
    "Preempting others": nominatedPodCount && plural(nominatedPodCount, "pod"),
    ...constraintFacts(constraints),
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
            {owner && owner.kind !== "Pod" && `${owner.kind} with `}
            {plural(podCount, "pod")}, the first created <Ago at={group.firstSeen} />
          </small>
        </div>
        <p>{diagnosis?.message ?? STATES[state].meaning}</p>
      </header>
      <div class="padded stack">
        {/* The Unschedulable issue would only repeat the scheduler's reasons below. */}
        <Issues issues={group.issues.filter(({ reason }) => reason !== "Unschedulable")} />
        <SchedulerReasons reasons={schedulerReasons} total={group.schedulerReasonsMeta.total} />
        <Evaluations cluster={cluster} group={group} />
        <Facts of={facts} />
      </div>
      <PodList cluster={cluster} of={group} />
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
        {({ summary, pending, daemonSets = [], items, coverage }) =>
          summary && pending ? (
            <>
              <Answer>{pendingInWords(pending, coverage.pods.status === "available")}</Answer>
              {sortBy(items, (group) => DEMAND_STATES.indexOf(group.state)).map((group) => (
                <Group key={group.id} cluster={name} group={group} />
              ))}
              {!state &&
                daemonSets.map((each) => (
                  <DaemonSet key={resourceLink(name, each.owner)} cluster={name} daemonSet={each} />
                ))}
              {items.length === 0 && (state || daemonSets.length === 0) && (
                <Empty
                  title={
                    summary.total.podCount + pending.daemonSet > 0
                      ? "No pending pod matches"
                      : "Nothing is waiting for a node"
                  }
                />
              )}
              {pending.starting > 0 && (
                <p class="quiet">
                  Pods that have a node but have not started are{" "}
                  <a href={resourcesLink(name, { kind: "Pod", health: "not-healthy" })}>under Resources</a>.
                </p>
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
