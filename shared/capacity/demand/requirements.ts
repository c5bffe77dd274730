import type { Placement } from "../../kubernetes/placement.ts";
import { meetsRequirement, type Requirement } from "../../kubernetes/selectors.ts";
import { groupBy, sortBy } from "../../lib/collections.ts";
import type { NodePool } from "../../resources/karpenter/kinds.ts";
import { ARCHITECTURE_LABEL, HOSTNAME_LABEL, INSTANCE_TYPE_LABEL, POOL_LABEL, ZONE_LABEL } from "../labels.ts";
import { PoolEvaluation } from "../model/demand.ts";
import { mismatch, type PoolCheck, resultOf } from "./pool-check.ts";
import { AFFINITY_PATH, affinityTerms, type NodeConstraint, selectorConstraints } from "./signature.ts";

type PoolRule = Requirement & { minValues?: number };
type PoolRules = ReadonlyMap<string, PoolRule[]>;

const ALIASES = new Map([
  ["beta.kubernetes.io/arch", ARCHITECTURE_LABEL],
  ["beta.kubernetes.io/os", "kubernetes.io/os"],
  ["beta.kubernetes.io/instance-type", INSTANCE_TYPE_LABEL],
  ["failure-domain.beta.kubernetes.io/zone", ZONE_LABEL],
  ["failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"],
]);

/** Labels in these domains are set by the provider, whether or not the pool mentions them. */
const PROVIDER_DOMAINS = [
  "kubernetes.io",
  "node.kubernetes.io",
  "topology.kubernetes.io",
  "karpenter.sh",
  "karpenter.k8s.aws",
  "eks.amazonaws.com",
  "karpenter.azure.com",
  "cloud.google.com",
  "topology.gke.io",
  "topology.ebs.csi.aws.com",
  "topology.disk.csi.azure.com",
];

const OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"];

const byLabel = <Rule extends Requirement>(rules: Rule[]) => groupBy(rules, ({ key }) => ALIASES.get(key) ?? key);

export function rulesOf({ name, configuration: { requirements, labels } }: NodePool): PoolRules {
  const fixed = Object.entries({ ...labels, [POOL_LABEL]: name });
  return byLabel([...requirements, ...fixed.map(([key, value]) => ({ key, operator: "In", values: [value] }))]);
}

/** The selector must hold together with any one affinity term, so the pod gets the result of its best term. */
export function checkSelectors(placement: Placement, pool: PoolRules): PoolCheck[] {
  const selector = selectorConstraints(placement);
  const terms = affinityTerms(placement);
  if (!terms) return checkLabels(selector, pool);

  const outcomes = terms.map(({ labels, fields }) =>
    labels.length + fields.length === 0
      ? [MATCHES_NOTHING]
      : [...checkLabels([...selector, ...labels], pool), ...fields.map(() => "requiredNodeAffinity.matchFields")],
  );
  const [best] = sortBy(outcomes, (checks) => PoolEvaluation.shape.result.options.indexOf(resultOf(checks)));
  return best && resultOf(best) !== "incompatible" ? best : outcomes.length > 0 ? outcomes.flat() : [MATCHES_NOTHING];
}

const MATCHES_NOTHING = mismatch(
  "requiredNodeAffinity",
  AFFINITY_PATH,
  [],
  [],
  "An affinity with no terms, or an empty term, matches no node.",
);

function checkLabels(constraints: NodeConstraint[], pool: PoolRules): PoolCheck[] {
  const wanted = byLabel(constraints);
  const unsure = [...pool].filter(([key, rules]) => !meetsMinValues(rules, wanted.has(key)));
  return [
    ...[...wanted].flatMap(([key, rules]) => checkLabel(key, rules, pool.get(key) ?? [])),
    ...unsure.map(([key]) => `nodePool.requirements.${key}.minValues`),
  ];
}

function meetsMinValues(rules: PoolRule[], narrowed: boolean): boolean {
  if (rules.every(({ minValues }) => minValues === undefined)) return true;
  const [{ operator, values, minValues = 0 } = { operator: "" }] = rules;
  return !narrowed && rules.length === 1 && operator === "In" && new Set(values).size >= minValues;
}

function checkLabel(key: string, wanted: NodeConstraint[], offered: PoolRule[]): PoolCheck[] {
  const rules = [...wanted, ...offered];
  if (rules.some(({ operator }) => !OPERATORS.includes(operator))) return [`nodeSelector.operator.${key}`];
  const refuse = (explanation: string) => [
    mismatch("selectorRequirement", wanted[0]?.sourcePath ?? "", wanted.map(show), offered.map(show), explanation),
  ];

  if (key === HOSTNAME_LABEL) {
    const pinned = wanted.some(({ operator }) => operator === "In" || operator === "DoesNotExist");
    return pinned ? refuse("Every new node gets a hostname, and none that can be known beforehand.") : [];
  }
  const byProvider = PROVIDER_DOMAINS.some((domain) => key.startsWith(`${domain}/`));
  if (!byProvider && offered.length === 0) {
    return holdsFor(undefined, wanted) ? [] : refuse(`The pod needs the label ${key}, which the pool does not set.`);
  }
  if (!candidates(rules).some((value) => holdsFor(value, rules))) {
    return refuse(`No value of ${key} suits both the pod and the pool.`);
  }
  return byProvider && !offered.some(({ operator }) => operator === "In") ? [`providerOfferings.${key}`] : [];
}

const show = ({ key, operator, values = [] }: Requirement) =>
  values.length > 0 ? `${key} ${operator} [${values.join(",")}]` : `${key} ${operator}`;

const holdsFor = (value: string | undefined, rules: readonly Requirement[]): boolean =>
  rules.every((rule) => meetsRequirement(value === undefined ? {} : { [rule.key]: value }, exclusive(rule)));

/** Karpenter adds Gte and Lte to the operators of Kubernetes. */
function exclusive({ key, operator, values = [] }: Requirement): Requirement {
  if (operator === "Gte") return { key, operator: "Gt", values: [String(Number(values[0]) - 1)] };
  if (operator === "Lte") return { key, operator: "Lt", values: [String(Number(values[0]) + 1)] };
  return { key, operator, values };
}

/** If any value suits the rules, one of these does: absence, a listed one, or one of the first numbers in range. */
function candidates(rules: readonly Requirement[]): (string | undefined)[] {
  const listed = rules.find(({ operator }) => operator === "In");
  if (listed) return listed.values ?? [];
  const floors = rules.map(exclusive).flatMap(({ operator, values = [] }) => (operator === "Gt" ? values : []));
  const first = Math.max(-1, ...floors.map(Number)) + 1;
  const excluded = rules.flatMap(({ values = [] }) => values).length;
  return [undefined, ...Array.from({ length: excluded + 1 }, (_, step) => String(first + step))];
}
