import * as z from "zod";
import { IntOrString, Metadata, scaledCount } from "../kubernetes/object.ts";
import { healthy, progressing } from "./health.ts";
import { defineKind } from "./kind.ts";
import { containersOf, PodTemplate } from "./pod-template.ts";

const count = z.number().optional();

export const statefulSet = defineKind({
  group: "apps",
  kind: "StatefulSet",
  plural: "statefulsets",
  versions: ["v1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: z.object({
      replicas: count,
      updateStrategy: z
        .object({
          type: z.string().optional(),
          rollingUpdate: z.object({ partition: count, maxUnavailable: IntOrString.optional() }).optional(),
        })
        .optional(),
      template: PodTemplate.optional(),
    }),
    status: z
      .object({
        observedGeneration: count,
        readyReplicas: count,
        availableReplicas: count,
        updatedReplicas: count,
        currentRevision: z.string().optional(),
        updateRevision: z.string().optional(),
      })
      .optional(),
  }),
  reduce: ({ metadata, spec, status = {} }) => ({
    desired: spec.replicas ?? 1,
    ready: status.readyReplicas ?? 0,
    // Clusters before 1.22 do not report availability.
    available: status.availableReplicas ?? status.readyReplicas ?? 0,
    updated: status.updatedReplicas ?? 0,
    observed: (status.observedGeneration ?? 0) >= Math.max(1, metadata.generation ?? 0),
    revising: status.updateRevision !== status.currentRevision,
    strategy: spec.updateStrategy ?? {},
    containers: containersOf(spec.template),
  }),
  health({ observed, ready, desired, updated, revising, strategy }) {
    if (!observed) return progressing("The controller has not seen the latest change");
    if (ready < desired) return progressing(`${ready} of ${desired} replicas are ready`);
    if (strategy.type === "OnDelete") return healthy();
    if (strategy.rollingUpdate) {
      const due = desired - (strategy.rollingUpdate.partition ?? 0);
      return updated < due ? progressing(`${updated} of ${due} replicas are updated`) : healthy();
    }
    return revising ? progressing(`${updated} of ${desired} replicas are updated`) : healthy();
  },
  detail: ({ desired, ready, updated, available, strategy, containers }) => ({
    replicas: { desired, ready, updated, available },
    strategy,
    containers,
  }),
  replicas: ({ desired, available, revising, strategy }) => ({
    desired,
    available,
    maxUnavailable:
      revising && strategy.type !== "OnDelete"
        ? Math.max(1, scaledCount(strategy.rollingUpdate?.maxUnavailable ?? 1, desired, Math.floor))
        : undefined,
  }),
});
