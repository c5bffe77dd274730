import * as z from "zod";
import { Condition, findCondition, isTrue } from "../../kubernetes/conditions.ts";
import { degraded, healthy, progressing, suspended, type Verdict } from "../health.ts";
import { explain, isOutdated, NOT_REPORTED, NOT_SEEN } from "../verdicts.ts";
import { flag, optionalObject, optionalText } from "../wire.ts";

export const SourceRef = z.object({ kind: optionalText, namespace: optionalText, name: optionalText });

/** What every Flux object has. */
export const Reconciled = z.object({ suspended: z.boolean(), interval: optionalText, conditions: z.array(Condition) });
type Reconciled = z.infer<typeof Reconciled>;

export const reconciledOf = (
  spec: { suspend?: boolean; interval?: string },
  status: { conditions?: Condition[] },
): Reconciled => ({ suspended: spec.suspend === true, interval: spec.interval, conditions: status.conditions ?? [] });

/** The settings that a Kustomization and a HelmRelease share. */
export const ApplierSpec = z.object({
  suspend: flag,
  interval: optionalText,
  targetNamespace: optionalText,
  kubeConfig: optionalObject({}),
  dependsOn: z.array(SourceRef).optional(),
});

export const Applier = Reconciled.extend({
  source: SourceRef.optional(),
  targetNamespace: optionalText,
  remote: z.boolean().describe("Applied to another cluster, through a kubeconfig."),
  dependsOn: z.array(SourceRef),
  appliedRevision: optionalText,
  attemptedRevision: optionalText,
});

export const applierOf = (
  spec: z.infer<typeof ApplierSpec>,
  status: { conditions?: Condition[]; lastAttemptedRevision?: string },
) => ({
  ...reconciledOf(spec, status),
  targetNamespace: spec.targetNamespace,
  remote: spec.kubeConfig !== undefined,
  dependsOn: spec.dependsOn ?? [],
  attemptedRevision: status.lastAttemptedRevision,
});

/**
 * Ready decides, as it does for Flux. Its own generation says whether it is current, because
 * `status.observedGeneration` stays at -1 on an object that has only ever failed.
 */
export function fluxHealth({ conditions, generation, ...object }: Reconciled & { generation?: number }): Verdict {
  if (object.suspended) return suspended("Reconciliation is suspended");
  const ready = findCondition(conditions, "Ready");
  const stalled = findCondition(conditions, "Stalled");
  if (!ready) return stalled?.status === "True" ? degraded(explain(stalled)) : NOT_REPORTED;
  if (isOutdated(ready, generation)) return NOT_SEEN;
  if (ready.status === "True") return healthy(ready.message);
  const working = ready.status === "Unknown" && (isTrue(conditions, "Reconciling") || ready.reason === "Progressing");
  return working ? progressing(explain(ready)) : degraded(explain(ready));
}
