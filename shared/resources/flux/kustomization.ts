import * as z from "zod";
import { Metadata } from "../../kubernetes/object.ts";
import { defineKind, type RecordOf } from "../kind.ts";
import { SafeConditions } from "../redact.ts";
import { count, flag, rows, section, text } from "../wire.ts";
import { Applier, ApplierSpec, applierOf, fluxHealth, SourceRef } from "./reconciliation.ts";

const Attempt = z.object({
  digest: text,
  firstReconciled: text,
  lastReconciled: text,
  lastReconciledDuration: text,
  lastReconciledStatus: text,
  totalReconciliations: count,
});

export const KustomizationDetail = Applier.extend({
  path: text,
  prune: flag,
  appliedOriginRevision: text,
  history: z.array(Attempt.extend({ revision: text, originRevision: text })).describe("Newest first."),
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
    spec: section({
      ...ApplierSpec.shape,
      sourceRef: SourceRef.optional(),
      path: text,
      prune: flag,
    }),
    status: section({
      conditions: SafeConditions,
      lastAppliedRevision: text,
      lastAppliedOriginRevision: text,
      lastAttemptedRevision: text,
      history: rows({ ...Attempt.shape, metadata: section({ revision: text, originRevision: text }) }),
      inventory: section({ entries: rows({}) }),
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
