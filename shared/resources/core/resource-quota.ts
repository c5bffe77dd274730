import * as z from "zod";
import { canonicalResources } from "../../kubernetes/amounts.ts";
import { Metadata, WireResourceList } from "../../kubernetes/object.ts";
import { ratioOf } from "../../kubernetes/quantity.ts";
import { degraded, healthy } from "../health.ts";
import { defineKind, type RecordOf } from "../kind.ts";
import { count, optionalObject, optionalText, rows, texts } from "../wire.ts";

export const QuotaDetail = z
  .object({
    scopes: z.array(z.string()).describe("Empty when it counts everything in its namespace."),
    usage: z.array(
      z.object({
        resource: z.string(),
        hard: z.string(),
        used: optionalText.describe("Absent until the quota controller has counted."),
        ratio: count.describe("Used over hard. Absent when hard is 0, which forbids the resource."),
      }),
    ),
  })
  .meta({ id: "QuotaDetail" });
export type QuotaDetail = z.infer<typeof QuotaDetail>;

export const resourceQuota = defineKind({
  group: "",
  kind: "ResourceQuota",
  plural: "resourcequotas",
  versions: ["v1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({
      hard: WireResourceList.optional(),
      scopes: texts,
      scopeSelector: optionalObject({ matchExpressions: rows({ scopeName: optionalText }) }),
    }),
    status: optionalObject({ hard: WireResourceList.optional(), used: WireResourceList.optional() }),
  }),
  reduce({ spec = {}, status = {} }): QuotaDetail {
    const used = canonicalResources(status.used);
    const selected = (spec.scopeSelector?.matchExpressions ?? []).flatMap(({ scopeName }) => scopeName ?? []);
    return {
      scopes: [...(spec.scopes ?? []), ...selected],
      // Admission enforces the status's figures, which lag the spec's for a moment after an edit.
      usage: Object.entries(canonicalResources(status.hard ?? spec.hard)).map(([resource, hard]) => ({
        resource,
        hard,
        used: used[resource],
        ratio: ratioOf(used[resource], hard),
      })),
    };
  },
  health(quota) {
    const exhausted = exhaustedResources(quota);
    return exhausted.length > 0 ? degraded(`Used up: ${exhausted.join(", ")}`) : healthy();
  },
  detail: ({ scopes, usage }): QuotaDetail => ({ scopes, usage }),
});
export type ResourceQuota = RecordOf<typeof resourceQuota>;

/**
 * The lines that have reached a share of their limit. A limit of 0 forbids a resource on purpose, and a quota counts
 * itself toward `resourcequotas`, so neither of those is a sign of trouble.
 */
export const usageReaching = (share: number, { usage }: QuotaDetail): QuotaDetail["usage"] =>
  usage.filter(({ resource, ratio = 0 }) => ratio >= share && !resource.endsWith("resourcequotas"));

export const exhaustedResources = (quota: QuotaDetail): string[] =>
  usageReaching(1, quota).map(({ resource }) => resource);
