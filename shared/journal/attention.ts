import { type AttentionSources, attentionByCluster, type CodedFinding } from "../attention/fleet.ts";
import { causePath } from "../attention/links.ts";
import { type AttentionItem, attentionOrder, type FleetAttention } from "../attention/model.ts";
import { type AttentionMemory, whenGone, whenListed, whenUnchecked } from "../attention/tracking.ts";
import { sortBy } from "../lib/collections.ts";
import { iso } from "../lib/time.ts";
import type { Announcement } from "../notifications/notice.ts";
import type { FleetSnapshot } from "../status/targets.ts";
import { clustersInMaintenance, componentsIn } from "./clusters.ts";
import type { Evaluation } from "./state.ts";

/** Lists what needs attention now, and announces the items that have lasted, or have stayed away, long enough. */
export function advanceAttention(
  remembered: AttentionMemory | undefined,
  fleet: FleetSnapshot,
  sources: AttentionSources,
  evaluation: Evaluation,
) {
  const delays = fleet.config.attention;
  const muted = clustersInMaintenance(evaluation);
  const known = new Map(Object.entries(remembered ?? {}));
  const attention: FleetAttention = { items: [], unchecked: [] };
  const memory: AttentionMemory = {};
  const messages: Announcement[] = [];

  for (const { cluster, at, findings, unchecked, awaited } of attentionByCluster(fleet, sources)) {
    const before = known.get(cluster) ?? {};
    const next: AttentionMemory[string] = {};
    for (const finding of findings) {
      const { code } = finding;
      const id = `${cluster}/${code}/${finding.subject}`;
      if (next[id]) continue;
      const last = before[id] ?? { since: Math.min(finding.since ?? at, at), listedFor: 0 };
      const item = itemOf(id, cluster, finding, last.since);
      attention.items.push(item);
      const { tracked, isNews } =
        finding.stale || muted.has(cluster)
          ? { tracked: whenUnchecked(last), isNews: false }
          : whenListed(last, item, at, delays);
      next[id] = { ...tracked, code };
      if (!isNews) continue;
      // A quota concerns all of its namespace.
      const { ref, workload = ref } = finding;
      const scope = code === "quota_exhausted" ? { namespace: ref?.namespace } : workload;
      const components = componentsIn(cluster, fleet.config, evaluation, scope);
      messages.push({ operators: { type: "attention.raised", ...item, components } });
    }

    for (const [id, last] of Object.entries(before).filter(([each]) => !next[each])) {
      const tracked = awaited.includes(last.code) ? whenUnchecked(last) : whenGone(last, at, delays);
      if (tracked) next[id] = { ...tracked, code: last.code };
      // With no components, only the receivers that were told of the item hear of its end.
      else if (last.raised) messages.push({ operators: { type: "attention.cleared", ...last.raised, components: [] } });
    }
    if (Object.keys(next).length > 0) memory[cluster] = next;
    attention.unchecked.push(...unchecked);
  }

  const keyed = attention.items.map((item) => ({ item, key: attentionOrder(item) }));
  const items = sortBy(keyed, ({ key }) => key).map(({ item }) => item);
  return { attention: { ...attention, items }, memory, messages };
}

function itemOf(id: string, cluster: string, finding: CodedFinding, since: number): AttentionItem {
  const { code, severity, message, ref, count = 1, stale } = finding;
  return {
    id,
    cluster,
    code,
    severity,
    message,
    ref,
    since: iso(since),
    count,
    link: causePath(cluster, finding),
    stale,
  };
}
