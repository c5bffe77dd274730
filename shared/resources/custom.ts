import * as z from "zod";
import { Conditions, findCondition, isTrue } from "../kubernetes/conditions.ts";
import { Metadata } from "../kubernetes/object.ts";
import { degraded, healthy, progressing, unknown } from "./health.ts";
import { defineKind, type Kind } from "./kind.ts";

export interface CustomResource {
  group: string;
  kind: string;
  plural?: string;
}

/** Any kind that the config names and the registry lacks, judged by its conditions. */
export const customKind = ({ group, kind, plural }: CustomResource): Kind =>
  defineKind({
    group,
    kind,
    // Only a hint for the RBAC manifest: collection takes the plural and the scope from discovery.
    plural: plural ?? `${kind.toLowerCase()}s`,
    versions: [],
    namespaced: true,
    schema: z.object({ metadata: Metadata, status: z.object({ conditions: Conditions }).optional() }),
    reduce: ({ status }) => ({ conditions: status?.conditions ?? [] }),
    health({ conditions }) {
      const ready = findCondition(conditions, "Ready") ?? findCondition(conditions, "Available");
      if (!ready) return unknown("It has no Ready or Available condition");
      if (ready.status === "True") return healthy(ready.message);
      return ready.status === "False" && !isTrue(conditions, "Reconciling")
        ? degraded(ready.message)
        : progressing(ready.message);
    },
    detail: ({ conditions }) => ({ conditions }),
  });
