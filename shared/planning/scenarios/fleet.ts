import { suggest } from "../../config/suggest.ts";
import { hasLabels, type Labels } from "../../kubernetes/selectors.ts";
import { sortBy, unique } from "../../lib/collections.ts";
import { invalidRequest } from "../../lib/errors.ts";
import type { ClusterOutcome } from "./cluster-scenario.ts";
import type { ClusterQuestion } from "./demand.ts";
import { type Counterpart, failOver, type TakenOver } from "./failover.ts";
import { type ClusterScenario, type LostCluster, type ScenarioReport, ScenarioVerdict } from "./model.ts";
import type { Scenario } from "./steps.ts";
import { fleetSummary } from "./words.ts";
import type { WorkloadSize } from "./workloads.ts";

/** One cluster's answer, or why it has none. */
export type ClusterReply<T> = (T & { asOf: string; stale: boolean }) | { error: string };

/** The clusters that are read directly, and the questions that each can be asked. */
export interface ScenarioFleet {
  clusters: { name: string; labels?: Labels }[];
  workloads(cluster: string): Promise<ClusterReply<{ workloads: WorkloadSize[] }>>;
  counterparts(cluster: string, lost: WorkloadSize[]): Promise<ClusterReply<{ found: (Counterpart | undefined)[] }>>;
  scenario(cluster: string, question: ClusterQuestion): Promise<ClusterReply<ClusterOutcome>>;
}

/** What a stale cluster answers proves nothing, but is still worth reading. */
const outOfDate = ({ summary }: { summary: string }) => ({
  verdict: "unknown" as const,
  summary: `The cluster has not been read lately, and may have changed. As it was: ${summary}`,
});

export async function fleetScenario(scenario: Scenario, fleet: ScenarioFleet): Promise<ScenarioReport> {
  const { remaining, gone } = chooseClusters(scenario, fleet.clusters);
  const takenOver: TakenOver = new Map();
  const lost: LostCluster[] = [];
  for (const cluster of gone) lost.push({ cluster, ...(await lose(cluster, remaining, takenOver, fleet)) });

  const { scale, add, warnings } = scenario;
  const steps = { scale, add, lose: scenario.lose.filter(({ cluster }) => cluster === undefined) };
  const replies = await Promise.all(
    remaining.map(async (cluster) => ({
      cluster,
      reply: await fleet.scenario(cluster, { ...steps, takenOver: takenOver.get(cluster) ?? new Map() }),
    })),
  );
  const outcomes = replies.flatMap(({ reply }) => ("error" in reply ? [] : [reply]));
  // What a step was meant for may be in a cluster that did not answer. The verdict is then `unknown` at best.
  if (outcomes.length > 0 && outcomes.length === replies.length) refuseIdleSteps(steps, outcomes);

  const clusters = worstFirst(replies.map(({ cluster, reply }) => ({ cluster, ...answerIn(reply) })));
  const verdict = worstFirst([...clusters, ...lost])[0]?.verdict ?? "unknown";
  return { verdict, summary: fleetSummary(verdict, clusters, lost), clusters, lost, warnings };
}

const worstFirst = <T extends { verdict: ScenarioVerdict }>(answers: T[]) =>
  sortBy(answers, ({ verdict }) => -ScenarioVerdict.options.indexOf(verdict));

function answerIn(reply: ClusterReply<ClusterOutcome>): Omit<ClusterScenario, "cluster"> {
  if ("error" in reply) return { verdict: "unknown", summary: reply.error, unplaced: [], capped: [], unmodelled: [] };
  const { answer, asOf, stale } = reply;
  return { ...answer, ...(stale && outOfDate(answer)), asOf, stale };
}

function chooseClusters({ clusters: choice, lose }: Scenario, all: ScenarioFleet["clusters"]) {
  if (all.length === 0) throw invalidRequest("No cluster is read directly, and a scenario needs its nodes and pods.");
  const names = all.map(({ name }) => name);
  function known(name: string, path: string): string {
    if (names.includes(name)) return name;
    throw invalidRequest(`${path}: No cluster "${name}" is read directly. ${suggest(name, names)}`);
  }
  const chosen = Array.isArray(choice)
    ? unique(choice).map((name) => known(name, "clusters"))
    : all.filter(({ labels }) => hasLabels(labels, choice)).map(({ name }) => name);
  if (chosen.length === 0) throw invalidRequest("clusters: No cluster that is read directly has these labels.");
  const gone = unique(lose.flatMap(({ cluster, step }) => (cluster ? known(cluster, `steps[${step}].lose`) : [])));
  return { remaining: chosen.filter((name) => !gone.includes(name)), gone };
}

async function lose(
  cluster: string,
  remaining: string[],
  takenOver: TakenOver,
  fleet: ScenarioFleet,
): Promise<Omit<LostCluster, "cluster">> {
  const own = await fleet.workloads(cluster);
  if ("error" in own) return { verdict: "unknown", summary: own.error, stranded: [] };
  const counterparts = await Promise.all(
    remaining.map(async (other) => {
      const reply = await fleet.counterparts(other, own.workloads);
      return [other, "error" in reply ? undefined : reply.found] as const;
    }),
  );
  const outcome = failOver(own.workloads, new Map(counterparts), takenOver);
  return { ...outcome, ...(own.stale && outOfDate(outcome)) };
}

/** A mistyped namespace or zone changes nothing, and would otherwise read as `fits`. */
function refuseIdleSteps({ scale, lose }: Pick<Scenario, "scale" | "lose">, outcomes: ClusterOutcome[]): void {
  const matched = new Set(outcomes.flatMap(({ matchedSteps }) => matchedSteps));
  const zones = unique(outcomes.flatMap(({ zones }) => zones));
  for (const { step, zone, node } of lose.filter(({ step }) => !matched.has(step))) {
    const cause = zone === undefined ? `is called "${node}".` : `is in the zone "${zone}". ${suggest(zone, zones)}`;
    throw invalidRequest(`steps[${step}].lose: No node of these clusters ${cause}`);
  }
  for (const { step } of scale.filter(({ step }) => !matched.has(step))) {
    throw invalidRequest(
      `steps[${step}].scale: No workload with replicas matches in the clusters that remain. ` +
        "Check its namespace, name and selector. Jobs and DaemonSets are not scaled.",
    );
  }
}
