import * as z from "zod";
import { AttentionCode } from "../config/sections/attention.ts";
import { ResourceRef } from "../kubernetes/object.ts";
import { listOf, PageQuery } from "../lib/paging.ts";
import { Time } from "../lib/time.ts";

/** From worst to least bad. */
export const AttentionSeverity = z.enum(["critical", "warning"]);

export const AttentionItem = z
  .object({
    id: z.string().describe("The same for as long as the cause lasts, and again if it returns."),
    cluster: z.string(),
    code: AttentionCode,
    severity: AttentionSeverity,
    message: z.string(),
    ref: ResourceRef.optional(),
    since: Time,
    count: z.number().describe("How many objects it stands for. For pods_pending, how many pods."),
    link: z.string().describe("The path of the operator page that shows the cause."),
    stale: z.literal(true).optional().describe("It was last seen like this, and cannot be checked at present."),
  })
  .meta({ id: "AttentionItem" });
export type AttentionItem = z.infer<typeof AttentionItem>;

export const Unchecked = z.object({ cluster: z.string(), codes: z.array(AttentionCode), reason: z.string() });
export type Unchecked = z.infer<typeof Unchecked>;

export const AttentionQuery = PageQuery.extend({
  cluster: z.string().optional().describe("Only this cluster's items."),
  code: AttentionCode.optional(),
  severity: AttentionSeverity.optional(),
});
export type AttentionQuery = z.infer<typeof AttentionQuery>;

export const AttentionList = listOf(AttentionItem).extend({
  total: z.number().describe("The items on all pages."),
  unchecked: z.array(Unchecked).describe("What could not be checked, so that having no item there proves nothing."),
});
export type AttentionList = z.infer<typeof AttentionList>;

/** The whole fleet's items, worst first. */
export interface FleetAttention {
  items: AttentionItem[];
  unchecked: Unchecked[];
}

/** Subtracting any real time from this leaves 15 digits, so the newest item sorts first as text. */
const FAR_FUTURE = 2e14;

/** A unique sort key: by severity, then by code, and then the newest first. */
export function attentionOrder({ severity, code, since, id }: AttentionItem): string {
  const rank = String(AttentionCode.options.indexOf(code)).padStart(2, "0");
  return `${AttentionSeverity.options.indexOf(severity)} ${rank} ${FAR_FUTURE - Date.parse(since)} ${id}`;
}
