import { parseAmounts, sumResources } from "../../kubernetes/amounts.ts";
import { groupBy, sortBy, sumBy } from "../../lib/collections.ts";
import { digest } from "../../lib/hash.ts";
import { iso } from "../../lib/time.ts";
import { type Pod, pod } from "../../resources/pod.ts";
import type { CapacityIndex } from "../capacity-index.ts";
import { issueMembers } from "../karpenter/issues.ts";
import { POOL_LABEL } from "../labels.ts";
import { observe } from "../ledger.ts";
import type { Issue } from "../model/common.ts";
import type {
  DemandGroup,
  DemandState,
  DemandSummary,
  PoolEvaluation,
  SchedulerReason,
  WaitingDaemonSet,
} from "../model/demand.ts";
import { bounded, identityOf, subjectRefOf } from "../wire.ts";
import type { Workload } from "../workloads.ts";
import { diagnose } from "./diagnosis.ts";
import type { Demand } from "./grouping.ts";
import { causesOf } from "./scheduler-reasons.ts";
import { affinityTerms, selectorConstraints, signatureOf, tolerationsOf } from "./signature.ts";

const MOST_LISTED = 50;
const MOST_EVALUATIONS = 25;
const MOST_REASONS = 10;

export const demandId = ({ key }: Demand): string => `demand-${digest(key)}`;
const fingerprint = (text: string) => `sha256:${digest(text, 64)}`;

export function summariseDemand(demand: readonly Demand[]): DemandSummary {
  const count = (groups: readonly Demand[]) => ({
    podCount: sumBy(groups, ({ pods }) => pods.length),
    groupCount: groups.length,
  });
  const of = (state: DemandState) => count(demand.filter((group) => group.state === state));
  return {
    total: count(demand),
    byState: {
      blocked: of("blocked"),
      held: of("held"),
      unknown: of("unknown"),
      awaiting_capacity: of("awaiting_capacity"),
      waiting_for_scheduler: of("waiting_for_scheduler"),
    },
  };
}

/** `onlyPool` narrows the evaluations, and leaves the state as it is. */
export function describeDemand(index: CapacityIndex, demand: Demand, onlyPool?: string): DemandGroup {
  const { owner, pods, sample, state } = demand;
  const [shown, podsMeta] = bounded(
    sortBy(pods, ({ name }) => name),
    MOST_LISTED,
  );
  const [schedulerReasons, schedulerReasonsMeta] = bounded(reasonsOf(pods, index.at), MOST_REASONS);
  const schedulingSignature = describeSignature(sample);
  const sources = ["pod.effectiveRequests"];
  const total = sumResources(pods.map(({ requests }) => requests));
  return {
    id: demandId(demand),
    fingerprint: fingerprint(demand.key),
    owner: subjectRefOf(owner),
    pods: shown.map((member) => identityOf(index.inventory, pod, member)),
    podsMeta,
    namespace: sample.namespace ?? "",
    firstSeen: earliest(pods, ({ createdAt }) => createdAt, index.at),
    lastSeen: iso(index.at),
    podCount: pods.length,
    nominatedPodCount: pods.filter(({ nominatedNodeName }) => nominatedNodeName).length || undefined,
    perPodRequests: observe(index, parseAmounts(sample.requests), "exact", sources),
    aggregateRequests: observe(index, total, "exact", sources, "aggregate_not_binpacked"),
    schedulingSignature,
    state,
    diagnosis: diagnose(index, demand),
    schedulerReasons,
    schedulerReasonsMeta,
    ...describeEvaluations(demand.evaluate().filter(({ pool }) => pool.name === (onlyPool ?? pool.name))),
    issues: constraintsOf(sample).some(({ key }) => key === POOL_LABEL) ? issuesOf(index, demand) : [],
  };
}

export const describeDaemonSet = (index: CapacityIndex, { owner, pods }: Workload): WaitingDaemonSet => ({
  owner: subjectRefOf(owner),
  podCount: pods.length,
  pods: pods.slice(0, MOST_LISTED).map((member) => identityOf(index.inventory, pod, member)),
  // Each pod is pinned to its node by an affinity, so the scheduler also reports that all other nodes do not match.
  schedulerReasons: reasonsOf(pods, index.at)
    .filter(({ code, message = "" }) => code !== "NodeAffinitySelector" && !message.includes("NodeAffinity"))
    .slice(0, MOST_REASONS),
});

const earliest = <T>(items: readonly T[], timeOf: (item: T) => number | undefined, now: number) =>
  iso(items.reduce((time, item) => Math.min(time, timeOf(item) ?? time), now));

const waitingSince = ({ unscheduled, createdAt }: Pod) => unscheduled?.since ?? createdAt;

const constraintsOf = ({ placement }: Pod) => [
  ...selectorConstraints(placement),
  ...(affinityTerms(placement) ?? []).flatMap(({ labels, fields }) => [...labels, ...fields]),
];

function describeSignature(sample: Pod): DemandGroup["schedulingSignature"] {
  const [constraints, constraintsMeta] = bounded(constraintsOf(sample), MOST_LISTED);
  const [tolerations, tolerationsMeta] = bounded(tolerationsOf(sample.placement), MOST_LISTED);
  return { fingerprint: fingerprint(signatureOf(sample)), constraints, constraintsMeta, tolerations, tolerationsMeta };
}

function describeEvaluations(all: PoolEvaluation[]) {
  const [poolEvaluations, poolEvaluationsMeta] = bounded(all, MOST_EVALUATIONS);
  const count = (wanted: PoolEvaluation["result"]) => all.filter(({ result }) => result === wanted).length;
  const poolEvaluationCounts = {
    declaredCompatible: count("declared_compatible"),
    incompatible: count("incompatible"),
    unknown: count("unknown"),
  };
  return { poolEvaluations, poolEvaluationsMeta, poolEvaluationCounts };
}

function reasonsOf(pods: readonly Pod[], now: number): SchedulerReason[] {
  const mentions = pods.flatMap((member) => causesOf(member).map((cause) => ({ cause, member })));
  const merged = groupBy(mentions, ({ cause }) => [cause.code, cause.source, cause.message].join(" "));
  return sortBy(merged, ([key]) => key).flatMap(([, alike]) =>
    alike.slice(0, 1).map(({ cause: { code, source, message } }) => ({
      code,
      source,
      message,
      count: alike.length,
      firstSeen: earliest(alike, ({ member }) => waitingSince(member), now),
      lastSeen: iso(now),
    })),
  );
}

function issuesOf(index: CapacityIndex, { owner, pods }: Demand): Issue[] {
  const refused = pods.filter(({ unscheduled }) => unscheduled?.reason === "Unschedulable");
  if (refused.length === 0) return [];
  const members = refused.map((member) => identityOf(index.inventory, pod, member).ref);
  const issue: Issue = {
    id: digest([owner, "Unschedulable"]),
    severity: "warning",
    source: "scheduling",
    category: "unschedulable",
    category_group: "scheduling",
    grouping_scope: "workload",
    ...subjectRefOf(owner),
    reason: "Unschedulable",
    message: refused[0]?.unscheduled?.message,
    first_seen: earliest(refused, waitingSince, index.at),
    last_seen: iso(index.at),
    capacity_relevant: true,
    affected: { pods: refused.length },
  };
  return [owner.kind === "Pod" ? issue : { ...issue, ...issueMembers(members) }];
}
