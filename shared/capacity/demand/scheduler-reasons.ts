import type { Pod } from "../../resources/pod.ts";
import { DemandState } from "../model/demand.ts";

/** One of the scheduler's reasons for not placing a pod. */
interface Cause {
  code: string;
  source: string;
  message?: string;
  state: DemandState;
}

const CONDITION = "pod.status.conditions.PodScheduled";

/** The first match wins. A suitable new node resolves `awaiting_capacity`, and may or may not resolve `unknown`. */
const CLAUSES: [RegExp, string, DemandState][] = [
  // First, because the claim's name may contain any of the words below.
  [
    /persistentvolumeclaim "[^"]*" (not found|is being deleted)|could not find resourceclaim/i,
    "ClaimNotFound",
    "blocked",
  ],
  [/bound to non-existent persistentvolume/i, "VolumeBinding", "blocked"],
  [/insufficient|too many pods/i, "InsufficientResource", "awaiting_capacity"],
  [
    /untolerated taint \{(node|node-role|node\.cloudprovider)\.kubernetes\.io\//i,
    "NodeUnschedulable",
    "awaiting_capacity",
  ],
  [/untolerated taint/i, "UntoleratedTaint", "awaiting_capacity"],
  [/volume('s)? node affinity/i, "VolumeNodeAffinity", "unknown"],
  [/anti-affinity/i, "PodAntiAffinity", "unknown"],
  [/node affinity|node selector/i, "NodeAffinitySelector", "awaiting_capacity"],
  [/pod affinity/i, "PodAffinity", "unknown"],
  [/topology spread/i, "TopologySpread", "unknown"],
  [/max volume count/i, "VolumeCount", "awaiting_capacity"],
  [/free ports/i, "NoPorts", "awaiting_capacity"],
  [/unbound.*persistentvolumeclaim|persistent volumes to bind/i, "VolumeBinding", "blocked"],
  [/unschedulable|were not ready/i, "NodeUnschedulable", "awaiting_capacity"],
  [/no nodes available/i, "NoNodes", "awaiting_capacity"],
];

export function causesOf({ placement, unscheduled }: Pod): Cause[] {
  const { reason = "", message } = unscheduled ?? {};
  if (placement.gated) return [{ code: "SchedulingGated", source: "pod.spec.schedulingGates", message, state: "held" }];
  if (!unscheduled) return [];
  if (reason === "SchedulingGated") return [{ code: reason, source: CONDITION, message, state: "held" }];

  const clauses = reason === "Unschedulable" ? clausesOf(message ?? "") : [];
  if (clauses.length === 0) return [{ code: reason || "Other", source: CONDITION, message, state: "unknown" }];
  return clauses.map((clause) => {
    const [, code = "Other", state = "unknown"] = CLAUSES.find(([pattern]) => pattern.test(clause)) ?? [];
    return { code, source: CONDITION, message: clause, state };
  });
}

/** `0/5 nodes are available: 2 Insufficient cpu, 3 node(s) were unschedulable. preemption: …` has two. */
function clausesOf(message: string): string[] {
  const [filtering = ""] = message.split("preemption:", 1);
  const clauses = filtering
    .slice(filtering.indexOf(":") + 1)
    .replace("no new claims to deallocate", "")
    .replace(/\. not found\s*$/, "")
    .split(", ")
    .map((clause) => clause.trim().replace(/[.,;]{1,3}$/, ""));
  return [...new Set(clauses)].filter(Boolean);
}

export const gravestState = (causes: readonly Cause[]): DemandState =>
  DemandState.options.find((state) => causes.some((cause) => cause.state === state)) ?? "waiting_for_scheduler";
