import * as z from "zod";
import { Conditions } from "../../kubernetes/conditions.ts";
import { Metadata } from "../../kubernetes/object.ts";
import { LabelSelector } from "../../kubernetes/selectors.ts";
import { conventionalHealth } from "../custom.ts";
import { degraded, type Health, progressing } from "../health.ts";
import { defineKind } from "../kind.ts";
import { byPhase } from "../verdicts.ts";
import { count, lenient, optionalObject, optionalText, rows } from "../wire.ts";

const STATES: Record<string, Health> = {
  Running: "Healthy",
  Empty: "Healthy",
  Stopped: "Suspended",
  Pending: "Progressing",
  PartialRunning: "Degraded",
  Failed: "Degraded",
};

/** The Kubernetes SIG's grouping of objects by label. Alauda adds a state to it, where the SIG has conditions. */
export const sigApplication = defineKind({
  group: "app.k8s.io",
  kind: "Application",
  plural: "applications",
  versions: ["v1beta1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({
      assemblyPhase: optionalText,
      componentKinds: rows({ group: optionalText, kind: optionalText }),
      selector: LabelSelector.optional(),
      descriptor: lenient(optionalObject({ type: optionalText, version: optionalText, description: optionalText })),
    }),
    status: optionalObject({
      state: optionalText,
      observedGeneration: count,
      totalComponents: count,
      componentsReady: optionalText,
      conditions: Conditions,
      workloadsStatus: optionalObject({
        ready: count,
        pending: count,
        stopped: count,
        workloads: lenient(rows({ kind: optionalText, name: optionalText, status: optionalText })),
      }),
    }),
  }),
  reduce: ({ spec = {}, status = {} }) => ({ spec, status }),
  health({ spec, status, generation }) {
    if (spec.assemblyPhase === "Failed") return degraded("Its assembly failed");
    if (status.state)
      return byPhase(STATES, status.state, status.state === "Empty" ? "It has no workloads" : undefined);
    return spec.assemblyPhase === "Pending"
      ? progressing("It is being assembled")
      : conventionalHealth({ ...status, generation });
  },
  detail: ({ spec, status }) => ({ ...spec, ...status }),
});
