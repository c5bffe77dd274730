import { AttentionSeverity, type FleetAttention } from "../attention/model.ts";
import { AttentionCode } from "../config/sections/attention.ts";
import { groupBy, sumBy } from "../lib/collections.ts";
import { gauge, type MetricSample } from "./prometheus.ts";

/** A code that was checked and has no item is 0. One that could not be checked, and had no item, has no sample. */
export function attentionMetrics(clusters: readonly string[], { items, unchecked }: FleetAttention): string {
  const itemsBy = groupBy(items, ({ cluster, code, severity }) => `${cluster} ${code} ${severity}`);
  const blind = new Set(unchecked.flatMap(({ cluster, codes }) => codes.map((code) => `${cluster} ${code}`)));
  const samples = clusters.flatMap((cluster) =>
    AttentionCode.options.flatMap((code) =>
      AttentionSeverity.options.map((severity): MetricSample => {
        const found = itemsBy.get(`${cluster} ${code} ${severity}`) ?? [];
        const isKnown = found.length > 0 || !blind.has(`${cluster} ${code}`);
        return [{ cluster, code, severity }, isKnown ? sumBy(found, ({ count }) => count) : undefined];
      }),
    ),
  );
  return gauge("fleetlamp_attention", "How many objects need attention.", samples);
}
