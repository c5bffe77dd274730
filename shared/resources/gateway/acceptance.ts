import { type Condition, findCondition } from "../../kubernetes/conditions.ts";
import { isDefined } from "../../lib/collections.ts";
import { degraded, progressing, type Verdict } from "../health.ts";
import { explain, isOutdated } from "../verdicts.ts";

export const GATEWAY_API = { group: "gateway.networking.k8s.io", versions: ["v1", "v1beta1", "v1alpha2"] };

const deciding = (conditions: Condition[] | undefined) =>
  ["ResolvedRefs", "Accepted", "Programmed"].map((type) => findCondition(conditions, type)).filter(isDefined);

export const isCurrent = (conditions: Condition[] | undefined, generation: number | undefined): boolean =>
  !deciding(conditions).some((condition) => isOutdated(condition, generation));

/** What is wrong with a gateway, a listener or a route's parent, which all report the same three conditions. */
export function objection(conditions: Condition[] | undefined, subject?: string): Verdict | undefined {
  const describe = (condition: Condition) =>
    [subject, explain(condition) ?? `${condition.type} is ${condition.status}`].filter(isDefined).join(": ");
  const unmet = deciding(conditions).filter(({ status }) => status !== "True");
  const refused = unmet.find(({ type, status }) => status === "False" && type !== "Programmed");
  return refused ? degraded(describe(refused)) : unmet[0] && progressing(describe(unmet[0]));
}
