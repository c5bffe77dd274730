import * as z from "zod";
import { Metadata } from "../../kubernetes/object.ts";
import { defineKind, type RecordOf } from "../kind.ts";
import { SafeConditions } from "../redact.ts";
import { count, flag, optionalObject, optionalText, rows } from "../wire.ts";
import { Applier, ApplierSpec, applierOf, fluxHealth, SourceRef } from "./reconciliation.ts";

const Attempt = z.object({
  digest: optionalText,
  firstReconciled: optionalText,
  lastReconciled: optionalText,
  lastReconciledDuration: optionalText,
  lastReconciledStatus: optionalText,
  totalReconciliations: count,
});

export const KustomizationDetail = Applier.extend({
  path: optionalText,
  prune: flag,
  appliedOriginRevision: optionalText,
  history: z.array(Attempt.extend({ revision: optionalText, originRevision: optionalText })).describe("Newest first."),
  objects: count.describe("How many objects it applied."),
}).meta({ id: "KustomizationDetail" });
export type KustomizationDetail = z.infer<typeof KustomizationDetail>;

export const kustomization = defineKind({
  group: "kustomize.toolkit.fluxcd.io",
  kind: "Kustomization",
  plural: "kustomizations",
  versions: ["v1", "v1beta2", "v1beta1"],
  namespaced: true,
  journaled: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({
      ...ApplierSpec.shape,
      sourceRef: SourceRef.optional(),
      path: optionalText,
      prune: flag,
    }),
    status: optionalObject({
      conditions: SafeConditions,
      lastAppliedRevision: optionalText,
      lastAppliedOriginRevision: optionalText,
      lastAttemptedRevision: optionalText,
      history: rows({
        ...Attempt.shape,
        metadata: optionalObject({ revision: optionalText, originRevision: optionalText }),
      }),
      inventory: optionalObject({ entries: rows({}) }),
    }),
  }),
  reduce: ({ spec = {}, status = {} }): KustomizationDetail => ({
    ...applierOf(spec, status),
    source: spec.sourceRef,
    path: spec.path,
    prune: spec.prune,
    appliedRevision: status.lastAppliedRevision,
    appliedOriginRevision: status.lastAppliedOriginRevision,
    history: (status.history ?? []).map(({ metadata, ...attempt }) => ({ ...attempt, ...metadata })),
    objects: status.inventory?.entries?.length,
  }),
  health: fluxHealth,
  detail: (record) => KustomizationDetail.parse(record),
});
export type Kustomization = RecordOf<typeof kustomization>;
