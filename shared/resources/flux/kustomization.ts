import * as z from "zod";
import { Metadata } from "../../kubernetes/object.ts";
import { defineKind, type RecordOf } from "../kind.ts";
import { SafeConditions } from "../redact.ts";
import { count, flag, rows, section, text } from "../wire.ts";
import { fluxHealth, Reconciled, reconciledOf, SourceRef } from "./reconciliation.ts";

const Attempt = z.object({
  digest: text,
  firstReconciled: text,
  lastReconciled: text,
  lastReconciledDuration: text,
  lastReconciledStatus: text,
  totalReconciliations: count,
});

export const KustomizationDetail = Reconciled.extend({
  source: SourceRef.optional(),
  path: text,
  targetNamespace: text,
  prune: flag,
  remote: z.boolean().describe("Applied to another cluster, through a kubeconfig."),
  dependsOn: z.array(SourceRef),
  appliedRevision: text,
  appliedOriginRevision: text,
  attemptedRevision: text,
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
      suspend: flag,
      interval: text,
      sourceRef: SourceRef.optional(),
      path: text,
      targetNamespace: text,
      prune: flag,
      kubeConfig: section({}),
      dependsOn: z.array(SourceRef).optional(),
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
    ...reconciledOf(spec, status),
    source: spec.sourceRef,
    path: spec.path,
    targetNamespace: spec.targetNamespace,
    prune: spec.prune,
    remote: spec.kubeConfig !== undefined,
    dependsOn: spec.dependsOn ?? [],
    appliedRevision: status.lastAppliedRevision,
    appliedOriginRevision: status.lastAppliedOriginRevision,
    attemptedRevision: status.lastAttemptedRevision,
    history: (status.history ?? []).map(({ metadata, ...attempt }) => ({ ...attempt, ...metadata })),
    objects: status.inventory?.entries?.length,
  }),
  health: fluxHealth,
  detail: (record) => KustomizationDetail.parse(record),
});
export type Kustomization = RecordOf<typeof kustomization>;
