import type { ClusterConfig, Config } from "../config/config.ts";
import { sortBy, sumBy } from "../lib/collections.ts";
import { digest } from "../lib/hash.ts";
import { plural } from "../lib/text.ts";
import type { Inventory } from "../resources/inventory.ts";
import { type Kind, kindKey } from "../resources/kind.ts";
import { isUnread } from "../resources/observed.ts";
import type { ClusterFindings, Finding, RuleResult } from "../status/findings.ts";
import type { ClusterReport } from "../status/observations.ts";
import { isIgnored } from "./ignore.ts";
import { CAPACITY_RULES } from "./rules/capacity.ts";
import type { AttentionRule } from "./rules/rule.ts";
import { WORKLOAD_RULES } from "./rules/workloads.ts";

export const ATTENTION_RULES = [...CAPACITY_RULES, ...WORKLOAD_RULES];

/** These keep a report, and the number of messages, small when much fails at once. */
const MOST_FINDINGS = 20;
const LONGEST_MESSAGE = 400;

interface Refreshed {
  config: Config;
  cluster: ClusterConfig;
  inventory: Inventory;
  /** Whether the kind's records differ from those that `previous` was made from. */
  hasChanged(kind: Kind): boolean;
  previous: ClusterReport | undefined;
}

/** What needs attention in one cluster. A rule whose input has not changed keeps its findings, and reads nothing. */
export function findingsIn(refreshed: Refreshed, now: number): ClusterFindings {
  const { config, cluster, previous } = refreshed;
  const settings = digest([config.attention, cluster.labels]);
  const before = previous?.findings?.settings === settings ? previous.findings.results : {};
  const rules = ATTENTION_RULES.filter(({ code }) => !isIgnored(config, cluster.labels, code));
  const results = rules.map((rule) => [rule.name, resultOf(rule, before[rule.name], refreshed, now)]);
  return { settings, results: Object.fromEntries(results) };
}

function resultOf(rule: AttentionRule, last: RuleResult | undefined, refreshed: Refreshed, now: number): RuleResult {
  const { code, needs } = rule;
  const { config, cluster, inventory, hasChanged, previous } = refreshed;
  const unread = needs.find((kind) => isUnread(inventory, kind));
  if (unread) return { code, findings: [], checkedAt: 0, ...last, unchecked: `Could not read ${unread.plural}` };

  if (last && !last.unchecked && last.checkedAt <= now) {
    const inputs = [...needs, ...inventory.kinds.filter((kind) => last.read?.includes(kindKey(kind)))];
    const isDue = inputs.some(hasChanged) || now >= (last.recheckAt ?? Number.POSITIVE_INFINITY);
    if (!isDue) return last;
    const earliest = last.checkedAt + (rule.interval?.(inventory) ?? 0);
    if (now < earliest) return { ...last, recheckAt: earliest };
  }

  let recheckAt: number | undefined;
  const read = new Set<string>();
  const found = rule.find({
    inventory: notingReads(inventory, read),
    settings: config.attention,
    lostNodes: previous?.lostNodes,
    now,
    recheckAt(time) {
      recheckAt = Math.min(recheckAt ?? time, time);
    },
  });
  const wanted = [...found].filter(({ ref }) => !isIgnored(config, cluster.labels, code, ref?.namespace));
  return { code, findings: bounded(wanted, rule, last?.findings ?? []), checkedAt: now, recheckAt, read: [...read] };
}

function notingReads(inventory: Inventory, read: Set<string>): Inventory {
  function noted<K extends Kind>(kind: K): K {
    read.add(kindKey(kind));
    return kind;
  }
  return {
    ...inventory,
    list: (kind) => inventory.list(noted(kind)),
    scan: (kind, from) => inventory.scan(noted(kind), from),
    marked: (kind, mark) => inventory.marked(noted(kind), mark),
    summary: (inputs, compute) => inventory.summary({ ...inputs, kinds: inputs.kinds.map(noted) }, compute),
    get: (kind, name, namespace) => inventory.get(noted(kind), name, namespace),
  };
}

/** A finding that is listed keeps its place, because dropping it would read as a recovery. */
function bounded(findings: Finding[], { name, noun }: AttentionRule, before: Finding[]): Finding[] {
  const listed = new Set(before.map(({ subject }) => subject));
  const sorted = sortBy(
    findings,
    ({ subject }) => Number(!listed.has(subject)),
    ({ severity }) => Number(severity !== "critical"),
  );
  const kept = sorted.slice(0, MOST_FINDINGS).map((each) => ({ ...each, message: shortened(each.message) }));
  const rest = sorted.slice(MOST_FINDINGS);
  if (!rest[0]) return kept;
  const count = sumBy(rest, (each) => each.count ?? 1);
  const message = shortened(`${plural(count, `more ${noun}`)}. For example: ${rest[0].message}`);
  return [...kept, { subject: `more/${name}`, severity: rest[0].severity, message, count }];
}

export const shortened = (message: string): string =>
  message.length > LONGEST_MESSAGE ? `${[...message].slice(0, LONGEST_MESSAGE - 1).join("")}…` : message;
