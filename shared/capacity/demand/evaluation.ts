import { type Amounts, parseAmounts } from "../../kubernetes/amounts.ts";
import { formatQuantity, ZERO } from "../../kubernetes/quantity.ts";
import { blockingTaints, formatTaint, type Toleration, tolerates } from "../../kubernetes/taints.ts";
import { sortBy, unique } from "../../lib/collections.ts";
import type { Inventory } from "../../resources/inventory.ts";
import { type NodePool, nodePool, readiness } from "../../resources/karpenter/kinds.ts";
import { refOf } from "../../resources/kind.ts";
import type { Pod } from "../../resources/pod.ts";
import { findClass } from "../karpenter/classes.ts";
import { type Membership, membershipOf, type PoolMembers } from "../karpenter/membership.ts";
import { PoolEvaluation } from "../model/demand.ts";
import { bounded, subjectRefOf } from "../wire.ts";
import { isMismatch, mismatch, type PoolCheck, resultOf } from "./pool-check.ts";
import { checkSelectors, rulesOf } from "./requirements.ts";
import { isFamiliar, opaquePredicates } from "./signature.ts";

const MOST_LISTED = 10;
const MOST_SHAPES = 64;

type Request = Pick<Pod, "placement" | "requests">;

/** Judges a pod by what each pool declares, likeliest pool first. Whether the cloud has the machine is not known. */
export function evaluatePools(inventory: Inventory, membership = membershipOf(inventory)) {
  const judges = [...membership.pools.values()].map((members) => judgeFor(members, inventory, membership));
  return (request: Request): PoolEvaluation[] => {
    const wanted = new Map([...parseAmounts(request.requests)].filter(([, { nanos }]) => nanos > 0n));
    const opaque = opaquePredicates(request);
    const evaluations = judges.map((judge) => judge(request, wanted, opaque));
    return sortBy(evaluations, ({ result }) => PoolEvaluation.shape.result.options.indexOf(result));
  };
}

function judgeFor(members: PoolMembers, inventory: Inventory, membership: Membership) {
  const { pool } = members;
  const { record: nodeClass } = findClass(inventory, pool);
  const standing = [
    ...checkReady("nodePool", readiness(pool), "status.conditions.Ready"),
    ...checkReady("nodeClass", nodeClass && readiness(nodeClass), "spec.template.spec.nodeClassRef"),
    ...checkStatic(pool),
  ];
  const rules = rulesOf(pool);
  const checkLimits = limitChecker(pool);
  const shapes = shapesOf(members, membership);
  const subject = subjectRefOf(refOf(nodePool, pool));

  return ({ placement }: Request, wanted: Amounts, opaque: string[]): PoolEvaluation => {
    const checks = [
      ...standing,
      ...checkTaints(pool, placement.tolerations ?? []),
      ...checkSelectors(placement, rules),
      ...checkLimits(wanted),
      ...checkShapes(shapes, wanted),
      ...opaque,
    ];
    const mismatches = new Map(checks.filter(isMismatch).map((found) => [JSON.stringify(found), found]));
    const undecided = unique(checks.filter((check) => typeof check === "string")).sort();
    const [evidence, evidenceMeta] = bounded([...mismatches.values()], MOST_LISTED);
    const [unknownPredicates, unknownPredicatesMeta] = bounded(undecided, MOST_LISTED);
    const result = resultOf(checks);
    return { pool: subject, result, evidence, evidenceMeta, unknownPredicates, unknownPredicatesMeta };
  };
}

function checkReady(subject: "nodePool" | "nodeClass", ready: boolean | undefined, path: string): PoolCheck[] {
  if (ready === undefined) return [`${subject}.readiness`];
  const explanation = `The ${subject === "nodePool" ? "pool" : "pool's node class"} is not ready.`;
  return ready ? [] : [mismatch(`${subject}Ready`, path, ["not_ready"], ["ready"], explanation)];
}

function checkStatic({ configuration: { replicas } }: NodePool): PoolCheck[] {
  if (replicas !== 0) return replicas === undefined ? [] : ["staticCapacity"];
  const explanation = "The pool is fixed at zero nodes, and does not grow on demand.";
  return [mismatch("staticCapacity", "spec.replicas", ["replicas=0"], ["replicas>0"], explanation)];
}

/** Startup taints are left out, since they are lifted once the node is up. */
function checkTaints({ configuration }: NodePool, tolerations: Toleration[]): PoolCheck[] {
  const unfamiliar = tolerations.filter((toleration) => !isFamiliar(toleration));
  return blockingTaints(configuration.taints, tolerations).map((taint) => {
    if (unfamiliar.some((toleration) => tolerates({ ...toleration, operator: "Exists" }, taint))) {
      return "nodePool.taints";
    }
    const shown = formatTaint(taint);
    const explanation = `The pod does not tolerate the pool's taint ${shown}.`;
    return mismatch("permanentTaint", "spec.template.spec.taints", [shown], ["a matching toleration"], explanation);
  });
}

function limitChecker(pool: NodePool): (wanted: Amounts) => PoolCheck[] {
  const limits = [...parseAmounts(pool.limits)];
  if (limits.length > 0 && !pool.provisioned) return () => ["nodePool.limits"];
  const provisioned = parseAmounts(pool.provisioned);

  return (wanted) =>
    limits.flatMap(([resource, limit]): PoolCheck[] => {
      const [taken = ZERO, request] = [provisioned.get(resource), wanted.get(resource)];
      // The pod does not ask for it, but the node that would be launched for it may bring some.
      if (!request) return taken.nanos >= limit.nanos ? [`nodePool.limits.${resource}.capacityShape`] : [];
      if (taken.nanos + request.nanos <= limit.nanos) return [];
      const observed = [`provisioned=${formatQuantity(taken)}`, `perPodRequest=${formatQuantity(request)}`];
      const expected = [`limit=${formatQuantity(limit)}`];
      const explanation = `One more pod would take the pool past its ${resource} limit.`;
      return [mismatch("configuredLimit", `spec.limits.${resource}`, observed, expected, explanation)];
    });
}

function shapesOf({ nodes, claims }: PoolMembers, { nodeOf }: Membership): Amounts[] {
  const machines = [...nodes, ...claims.filter((claim) => !nodeOf(claim))];
  const lists = unique(machines.map(({ allocatable }) => allocatable));
  const distinct = new Map(lists.map((list) => [JSON.stringify(list), list]));
  distinct.delete("{}");
  return [...distinct.values()].slice(0, MOST_SHAPES).map(parseAmounts);
}

/** Whole shapes are compared: one node's CPU and another's memory make no machine. */
function checkShapes(shapes: Amounts[], wanted: Amounts): PoolCheck[] {
  const needs = [...wanted].filter(([resource]) => resource !== "pods");
  const holds = (shape: Amounts) =>
    needs.every(([resource, { nanos }]) => (shape.get(resource) ?? ZERO).nanos >= nanos);
  if (shapes.length === 0 || shapes.some(holds)) return [];
  const names = needs.map(([resource]) => resource).sort();
  return [`instanceShape.${names.join(".")}`];
}
