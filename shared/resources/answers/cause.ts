import * as z from "zod";
import { ResourceRef, refKey } from "../../kubernetes/object.ts";
import { sortBy, unique } from "../../lib/collections.ts";
import { cached, memoize } from "../../lib/memoize.ts";
import { plural } from "../../lib/text.ts";
import { exhaustedResources, resourceQuota } from "../core/resource-quota.ts";
import { type Inventory, inNamespace } from "../inventory.ts";
import { type Kind, kindKey, type ResourceRecord, refOf } from "../kind.ts";
import { namePrefixOf } from "../marks.ts";
import { isObserved } from "../observed.ts";
import { replicaSet } from "../ownership.ts";
import { exitInWords, type Pod, pod, withoutPreemption } from "../pod.ts";

export const WorkloadCause = z
  .object({
    reason: z.string().describe("Kubernetes's word where it has one, such as CrashLoopBackOff or Unschedulable."),
    message: z.string(),
    pods: z.number().describe("How many of the workload's pods have this reason."),
    ref: ResourceRef.describe("One of those pods. When no pod could be created, the quota that is used up."),
  })
  .meta({ id: "WorkloadCause" });
export type WorkloadCause = z.infer<typeof WorkloadCause>;

/**
 * Why a workload's pods are not running: the most serious reason among them. It is undefined when they are all ready,
 * when they are still starting normally, and when pods could not be read. It reads only this workload's pods.
 */
export function workloadCauseOf(workload: ResourceRef, inventory: Inventory): WorkloadCause | undefined {
  if (!isObserved(inventory, pod)) return undefined;
  const pods = podsOfWorkload(workload, inventory);
  const problems = pods.flatMap((member) => {
    const problem = problemOf(member);
    return problem ? [{ ...problem, member }] : [];
  });
  const [worst] = sortBy(problems, ({ rank }) => rank);
  if (!worst) return pods.length === 0 ? exhaustedQuota(workload, inventory) : undefined;

  const { reason, verb, detail, member } = worst;
  const count = problems.filter((problem) => problem.reason === reason).length;
  const subject = plural(count, `pod ${verb[0]}`, `pods ${verb[1]}`);
  return { reason, message: detail ? `${subject}: ${detail}` : subject, pods: count, ref: refOf(pod, member) };
}

interface Problem {
  /** Lower is more serious. */
  rank: number;
  reason: string;
  /** Singular and plural. */
  verb: [string, string];
  detail?: string;
}

function problemOf(member: Pod): Problem | undefined {
  const { phase, ready, stuck, stuckInit, lastExit, unscheduled, waitsOn, message, evicted } = member;
  if (ready || phase === "Succeeded" || member.deletedAt !== undefined) return undefined;
  const waiting = stuck ?? stuckInit;
  const exit = lastExit && exitInWords(lastExit);

  if (waiting?.reason === "CrashLoopBackOff") {
    const detail = exit ?? `container ${waiting.container}`;
    return { rank: 0, reason: waiting.reason, verb: ["is in CrashLoopBackOff", "are in CrashLoopBackOff"], detail };
  }
  if (waiting?.reason) {
    const detail = `${waiting.reason} (${waiting.message ?? `container ${waiting.container}`})`;
    return { rank: 0, reason: waiting.reason, verb: ["cannot start", "cannot start"], detail };
  }
  // Failed pods stay behind after they were replaced, so any problem of a live pod says more.
  if (phase === "Failed") {
    return { rank: 5, reason: evicted ? "Evicted" : "Failed", verb: ["has failed", "have failed"], detail: message };
  }
  if (waitsOn?.gates.length) {
    const verb: Problem["verb"] = ["is held by a scheduling gate", "are held by a scheduling gate"];
    return { rank: 3, reason: "SchedulingGated", verb, detail: waitsOn.gates.join(", ") };
  }
  if (unscheduled) {
    const detail = withoutPreemption(unscheduled.message);
    const reason = unscheduled.reason ?? "Unschedulable";
    return { rank: 2, reason, verb: ["cannot be scheduled", "cannot be scheduled"], detail };
  }
  if (phase !== "Running") return undefined;
  if (exit) return { rank: 1, reason: lastExit.reason, verb: ["has crashed", "have crashed"], detail: exit };
  return { rank: 4, reason: "NotReady", verb: ["is running but not ready", "are running but not ready"] };
}

/**
 * Controllers name pods after their workload, and records are sorted by name, so a workload's pods are adjacent. The
 * exceptions, which were made under another name and adopted, are marked.
 */
export function podsOfWorkload(workload: ResourceRef, inventory: Inventory): Pod[] {
  const { namespace = "", name } = workload;
  const isWorkload = (owner: ResourceRecord["owner"]) => owner?.name === name && kindKey(owner) === kindKey(workload);
  const sets = new Map<string, boolean>();
  function isOwn({ owner }: Pod): boolean {
    if (owner?.kind !== "ReplicaSet" || isWorkload(owner)) return isWorkload(owner);
    const own = sets.get(owner.name) ?? isWorkload(inventory.get(replicaSet, owner.name, namespace)?.owner);
    sets.set(owner.name, own);
    return own;
  }

  const adopted = adoptedNamesIn(inventory).get(refKey(workload));
  const pods = new Map<string, Pod>();
  for (const prefix of unique([namePrefixOf(name), ...(adopted ?? [])])) {
    for (const member of inNamespace(pod, namespace, inventory, `${namespace}/${prefix}`)) {
      if (!member.name.startsWith(prefix)) break;
      if (isOwn(member)) pods.set(member.name, member);
    }
  }
  return adopted ? sortBy(pods.values(), (member) => member.name) : [...pods.values()];
}

/** By workload: how the names of its pods begin, where that is not with its own. */
const adoptedNamesIn = memoize((inventory: Inventory): Map<string, string[]> => {
  const names = new Map<string, string[]>();
  function note(owner: ResourceRecord["owner"], namespace: string | undefined, prefix: string) {
    if (owner) cached(names, refKey({ ...owner, namespace }), () => []).push(prefix);
  }
  for (const { owner, namespace, name } of inventory.marked(replicaSet, "adopted"))
    note(owner, namespace, namePrefixOf(name));
  for (const { owner, namespace, name } of inventory.marked(pod, "adopted")) {
    note(owner, namespace, name);
    if (owner?.kind === "ReplicaSet") note(inventory.get(replicaSet, owner.name, namespace)?.owner, namespace, name);
  }
  return names;
});

/** The quota resources that the creation of a pod counts against. */
const POD_RESOURCE = /^(pods|count\/pods|cpu|memory|ephemeral-storage|limits\..+|requests\.(?!storage$).+)$/;

function exhaustedQuota({ namespace }: ResourceRef, inventory: Inventory): WorkloadCause | undefined {
  for (const quota of inNamespace(resourceQuota, namespace, inventory)) {
    const resources = exhaustedResources(quota).filter((resource) => POD_RESOURCE.test(resource));
    if (resources.length === 0 || quota.scopes.length > 0) continue;
    const message = `It has no pods, and the quota ${quota.name} has used up ${resources.join(", ")}`;
    return { reason: "QuotaExhausted", message, pods: 0, ref: refOf(resourceQuota, quota) };
  }
  return undefined;
}

/** Whether an object is a workload that has fewer running pods than it should. */
export function lacksPods<R extends ResourceRecord>(kind: Kind<R>, record: R): boolean {
  if (record.deletedAt !== undefined) return false;
  if (kindKey(kind) === "batch/Job") return ["Progressing", "Degraded"].includes(kind.health(record).health);
  const replicas = kind.replicas?.(record);
  if (!replicas) return false;
  // During a rollout that surges, the old pods are all available while the new ones may be failing.
  return replicas.available < replicas.desired || ["Progressing", "Degraded"].includes(kind.health(record).health);
}
