import * as z from "zod";
import { Metadata } from "../../kubernetes/object.ts";
import { healthy, progressing } from "../health.ts";
import { defineKind } from "../kind.ts";
import { safeUrl } from "../redact.ts";
import { byPhase } from "../verdicts.ts";
import { flag, optionalObject, optionalText } from "../wire.ts";

export const bucketRequest = defineKind({
  group: "cosi.alauda.io",
  kind: "AlaudaBucketRequest",
  plural: "alaudabucketrequests",
  versions: ["v1alpha1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({
      bucketClassName: optionalText,
      defaultBucketAccess: optionalObject({ name: optionalText, className: optionalText }),
    }),
    status: optionalObject({ phase: optionalText, bucketName: optionalText, endpoint: safeUrl }),
  }),
  reduce: ({ spec = {}, status = {} }) => ({ spec, status }),
  health: ({ status }) => byPhase({ Available: "Healthy", Pending: "Progressing", Failed: "Degraded" }, status.phase),
  detail: ({ spec, status }) => ({ ...spec, ...status }),
});

export const bucketAccessRequest = defineKind({
  group: "objectstorage.k8s.io",
  kind: "BucketAccessRequest",
  plural: "bucketaccessrequests",
  versions: ["v1alpha1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({ bucketAccessClassName: optionalText, bucketRequestName: optionalText }),
    status: optionalObject({ accessGranted: flag }),
  }),
  reduce: ({ spec = {}, status }) => ({ spec, accessGranted: status?.accessGranted === true }),
  health: ({ accessGranted }) => (accessGranted ? healthy() : progressing("Access has not been granted")),
  detail: ({ spec, accessGranted }) => ({ ...spec, accessGranted }),
});

export const bucketAccessClass = defineKind({
  group: "objectstorage.k8s.io",
  kind: "BucketAccessClass",
  plural: "bucketaccessclasses",
  versions: ["v1alpha1"],
  namespaced: false,
  schema: z.object({
    metadata: Metadata,
    driverName: optionalText,
    policyActionsConfigMap: optionalObject({ namespace: optionalText, name: optionalText }),
  }),
  reduce: ({ driverName, policyActionsConfigMap }) => ({ driverName, policyActionsConfigMap }),
  health: () => healthy(),
  detail: ({ driverName, policyActionsConfigMap }) => ({ driverName, policyActionsConfigMap }),
});
