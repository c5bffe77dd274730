import * as z from "zod";
import { findCondition } from "../../kubernetes/conditions.ts";
import { Metadata } from "../../kubernetes/object.ts";
import { degraded, healthy } from "../health.ts";
import { defineKind } from "../kind.ts";
import { SafeConditions, safeUrl } from "../redact.ts";
import { explain } from "../verdicts.ts";
import { flag, optionalObject, optionalText } from "../wire.ts";
import { fluxHealth, Reconciled, reconciledOf, SourceRef } from "./reconciliation.ts";

/** Flux's five source kinds differ only in which of these fields they set. */
const Origin = z.object({
  type: optionalText,
  url: safeUrl,
  ref: optionalObject({
    branch: optionalText,
    tag: optionalText,
    semver: optionalText,
    commit: optionalText,
    digest: optionalText,
    name: optionalText,
  }),
  endpoint: safeUrl,
  bucketName: optionalText,
  chart: optionalText,
  version: optionalText,
  sourceRef: SourceRef.optional(),
});
const Artifact = optionalObject({ revision: optionalText, digest: optionalText, lastUpdateTime: optionalText });

const SourceDetail = z.object({ ...Origin.shape, ...Reconciled.shape, artifact: Artifact });

const WireSource = z.object({
  metadata: Metadata,
  spec: optionalObject({ ...Origin.shape, suspend: flag, interval: optionalText }),
  status: optionalObject({ conditions: SafeConditions, artifact: Artifact }),
});

const source = (kind: string, plural: string) =>
  defineKind({
    group: "source.toolkit.fluxcd.io",
    kind,
    plural,
    versions: ["v1", "v1beta2", "v1beta1"],
    namespaced: true,
    schema: WireSource,
    reduce: ({ spec = {}, status = {} }) => ({ ...spec, ...reconciledOf(spec, status), artifact: status.artifact }),
    health(record) {
      // Nothing reconciles an OCI Helm repository: it only holds an address.
      if (record.type === "oci" && !record.suspended) return healthy();
      const verdict = fluxHealth(record);
      const stored = findCondition(record.conditions, "ArtifactInStorage");
      return verdict.health === "Healthy" && stored && stored.status !== "True" ? degraded(explain(stored)) : verdict;
    },
    detail: (record) => SourceDetail.parse(record),
  });

export const FLUX_SOURCES = [
  source("GitRepository", "gitrepositories"),
  source("OCIRepository", "ocirepositories"),
  source("HelmRepository", "helmrepositories"),
  source("HelmChart", "helmcharts"),
  source("Bucket", "buckets"),
];
