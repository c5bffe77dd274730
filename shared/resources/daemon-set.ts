import * as z from "zod";
import { IntOrString, Metadata, scaledCount } from "../kubernetes/object.ts";
import { healthy, progressing } from "./health.ts";
import { defineKind } from "./kind.ts";
import { containersOf, PodTemplate } from "./pod-template.ts";

const count = z.number().optional();

export const daemonSet = defineKind({
  group: "apps",
  kind: "DaemonSet",
  plural: "daemonsets",
  versions: ["v1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: z.object({
      updateStrategy: z
        .object({
          type: z.string().optional(),
          rollingUpdate: z.object({ maxUnavailable: IntOrString.optional() }).optional(),
        })
        .optional(),
      template: PodTemplate.optional(),
    }),
    status: z
      .object({
        observedGeneration: count,
        desiredNumberScheduled: count,
        updatedNumberScheduled: count,
        numberAvailable: count,
      })
      .optional(),
  }),
  reduce: ({ metadata, spec, status = {} }) => ({
    desired: status.desiredNumberScheduled ?? 0,
    updated: status.updatedNumberScheduled ?? 0,
    available: status.numberAvailable ?? 0,
    observed: (status.observedGeneration ?? 0) >= (metadata.generation ?? 0),
    strategy: spec.updateStrategy ?? {},
    containers: containersOf(spec.template),
  }),
  health({ observed, strategy, desired, updated, available }) {
    if (!observed) return progressing("The controller has not seen the latest change");
    if (strategy.type === "OnDelete") return healthy();
    if (updated < desired) return progressing(`${updated} of ${desired} pods are updated`);
    if (available < desired) return progressing(`${available} of ${desired} pods are available`);
    return healthy();
  },
  detail: ({ desired, updated, available, strategy, containers }) => ({
    replicas: { desired, updated, available },
    strategy,
    containers,
  }),
  replicas: ({ desired, available, updated, strategy }) => ({
    desired,
    available,
    maxUnavailable:
      updated < desired && strategy.type !== "OnDelete"
        ? scaledCount(strategy.rollingUpdate?.maxUnavailable ?? 1, desired, Math.ceil)
        : undefined,
  }),
});
