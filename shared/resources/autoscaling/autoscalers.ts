import * as z from "zod";
import type { ResourceRef } from "../../kubernetes/object.ts";
import type { Inventory } from "../inventory.ts";
import { count, optionalObject, optionalText } from "../wire.ts";
import { CRON_AUTOSCALERS, NextChange, nextScheduledChange } from "./cron.ts";
import { horizontalAutoscaler } from "./horizontal.ts";
import { type Autoscaler, scales } from "./target.ts";
import { verticalAutoscaler } from "./vertical.ts";

export const Autoscalers = z.object({
  hpa: optionalObject({ name: z.string(), minReplicas: z.number(), maxReplicas: count, pinnedAtMaximum: z.boolean() }),
  vpa: optionalObject({ name: z.string(), mode: optionalText }),
  cronHpa: optionalObject({ name: z.string(), group: z.string(), nextChange: NextChange.optional() }),
});

/** What scales one workload. */
export function autoscalersOf(workload: ResourceRef, inventory: Inventory, now: number): z.infer<typeof Autoscalers> {
  const applies = (autoscaler: Autoscaler) => scales(autoscaler, workload);
  const [cron] = CRON_AUTOSCALERS.flatMap((kind) =>
    inventory
      .list(kind)
      .filter(applies)
      .map((record) => ({ ...record, group: kind.group })),
  );
  return Autoscalers.parse({
    hpa: inventory.list(horizontalAutoscaler).find(applies),
    vpa: inventory.list(verticalAutoscaler).find(applies),
    cronHpa: cron && { name: cron.name, group: cron.group, nextChange: nextScheduledChange(cron.rules, now) },
  });
}
