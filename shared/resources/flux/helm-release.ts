import * as z from "zod";
import { Metadata } from "../../kubernetes/object.ts";
import { defineKind, type RecordOf } from "../kind.ts";
import { SafeConditions } from "../redact.ts";
import { count, optionalObject, optionalText } from "../wire.ts";
import { Applier, ApplierSpec, applierOf, fluxHealth, SourceRef } from "./reconciliation.ts";

const Release = z.object({
  version: count,
  action: optionalText,
  status: optionalText,
  chartName: optionalText,
  chartVersion: optionalText,
  appVersion: optionalText,
  configDigest: optionalText,
  ociDigest: optionalText,
  firstDeployed: optionalText,
  lastDeployed: optionalText,
});

export const HelmReleaseDetail = Applier.extend({
  chart: optionalText,
  chartVersion: optionalText.describe("What the spec asks for, which may be a range."),
  releaseName: optionalText,
  attemptedAction: optionalText,
  attemptedConfigDigest: optionalText,
  failures: z.number(),
  history: z.array(Release).describe("Newest first."),
}).meta({ id: "HelmReleaseDetail" });
export type HelmReleaseDetail = z.infer<typeof HelmReleaseDetail>;

export const helmRelease = defineKind({
  group: "helm.toolkit.fluxcd.io",
  kind: "HelmRelease",
  plural: "helmreleases",
  versions: ["v2", "v2beta2", "v2beta1"],
  namespaced: true,
  journaled: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({
      ...ApplierSpec.shape,
      chart: optionalObject({
        spec: optionalObject({ chart: optionalText, version: optionalText, sourceRef: SourceRef.optional() }),
      }),
      chartRef: SourceRef.optional(),
      releaseName: optionalText,
    }),
    status: optionalObject({
      conditions: SafeConditions,
      lastAppliedRevision: optionalText,
      lastAttemptedRevision: optionalText,
      lastAttemptedReleaseAction: optionalText,
      lastAttemptedConfigDigest: optionalText,
      failures: count,
      history: z.array(Release).optional(),
    }),
  }),
  reduce: ({ spec = {}, status: { history = [], ...status } = {} }): HelmReleaseDetail => ({
    ...applierOf(spec, status),
    chart: spec.chart?.spec?.chart ?? history[0]?.chartName,
    chartVersion: spec.chart?.spec?.version,
    source: spec.chartRef ?? spec.chart?.spec?.sourceRef,
    releaseName: spec.releaseName,
    // Only the beta versions report the applied revision. In v2 it is taken from the history.
    appliedRevision:
      history.find((release) => release.status === "deployed")?.chartVersion ?? status.lastAppliedRevision,
    attemptedAction: status.lastAttemptedReleaseAction,
    attemptedConfigDigest: status.lastAttemptedConfigDigest,
    failures: status.failures ?? 0,
    history,
  }),
  health: fluxHealth,
  detail: (record) => HelmReleaseDetail.parse(record),
});
export type HelmRelease = RecordOf<typeof helmRelease>;
