import * as z from "zod";
import { type Condition, findCondition } from "../kubernetes/conditions.ts";
import { Metadata } from "../kubernetes/object.ts";
import { degraded, healthy, progressing, unknown, type Verdict } from "./health.ts";
import { defineKind, type Kind } from "./kind.ts";
import { safeMessage } from "./redact.ts";
import { explain, isOutdated, NOT_SEEN } from "./verdicts.ts";
import { count, lenient, optionalObject, optionalText, rows } from "./wire.ts";

export interface CustomResource {
  group: string;
  kind: string;
  plural?: string;
}

/** The fields that most controllers agree on. Any of them may have another type, and is then ignored. */
const ConventionalStatus = optionalObject({
  observedGeneration: lenient(count),
  phase: lenient(optionalText),
  conditions: lenient(
    rows({
      type: z.string(),
      status: lenient(optionalText),
      reason: lenient(optionalText),
      message: lenient(safeMessage),
      lastTransitionTime: lenient(optionalText),
      observedGeneration: lenient(count),
    }),
  ),
});

interface Conventional {
  generation?: number;
  observedGeneration?: number;
  conditions?: Condition[];
}

/** As kstatus does, except that an object that is not ready is Degraded, and one with no conditions is Unknown. */
export function conventionalHealth({ generation, observedGeneration, conditions }: Conventional): Verdict {
  if (generation !== undefined && (observedGeneration ?? generation) !== generation) return NOT_SEEN;
  const busy = conditions?.find(({ type, status }) => status === "True" && ["Reconciling", "Stalled"].includes(type));
  if (busy) return busy.type === "Stalled" ? degraded(explain(busy)) : progressing(explain(busy));

  const ready = findCondition(conditions, "Ready") ?? findCondition(conditions, "Available");
  if (!ready) return unknown("It has no Ready or Available condition");
  if (isOutdated(ready, generation)) return NOT_SEEN;
  if (ready.status === "True") return healthy(ready.message);
  const reason = explain(ready) ?? `${ready.type} is ${ready.status}`;
  return ready.status === "False" ? degraded(reason) : progressing(reason);
}

const WireCustom = z.object({ metadata: Metadata, status: lenient(ConventionalStatus) });

/** Any kind that the config names and the registry lacks, judged by its conditions. */
export const customKind = ({ group, kind, plural }: CustomResource): Kind =>
  defineKind({
    group,
    kind,
    // Only a hint for the RBAC manifest: collection takes the plural and the scope from discovery.
    plural: plural ?? pluralOf(kind.toLowerCase()),
    versions: [],
    namespaced: true,
    schema: WireCustom,
    reduce: ({ status }) => ({ ...status, conditions: status?.conditions ?? [] }),
    health: conventionalHealth,
    detail: ({ phase, conditions }) => ({ phase, conditions }),
  });

function pluralOf(name: string): string {
  if (/[^aeiou]y$/.test(name)) return `${name.slice(0, -1)}ies`;
  return /(s|x|ch|sh)$/.test(name) ? `${name}es` : `${name}s`;
}
