import * as z from "zod";
import { Metadata, scaledCount } from "../../kubernetes/object.ts";
import { healthy, progressing } from "../health.ts";
import { defineKind } from "../kind.ts";
import { containersOf, landingFieldsOf, PodTemplate } from "../pod-template.ts";
import { NOT_SEEN } from "../verdicts.ts";
import { count, optionalObject } from "../wire.ts";
import { Strategy, workloadDetail } from "./detail.ts";

export const daemonSet = defineKind({
  group: "apps",
  kind: "DaemonSet",
  plural: "daemonsets",
  versions: ["v1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({ updateStrategy: Strategy.optional(), template: PodTemplate.optional() }),
    status: optionalObject({
      observedGeneration: count,
      desiredNumberScheduled: count,
      currentNumberScheduled: count,
      updatedNumberScheduled: count,
      numberReady: count,
      numberAvailable: count,
    }),
  }),
  reduce: ({ metadata, spec = {}, status = {} }) => ({
    desired: status.desiredNumberScheduled ?? 0,
    current: status.currentNumberScheduled ?? 0,
    updated: status.updatedNumberScheduled ?? 0,
    ready: status.numberReady ?? 0,
    available: status.numberAvailable ?? 0,
    observed: (status.observedGeneration ?? 0) >= (metadata.generation ?? 0),
    revision: metadata.annotations?.["deprecated.daemonset.template.generation"],
    strategy: spec.updateStrategy ?? {},
    containers: containersOf(spec.template),
    ...landingFieldsOf(metadata, spec.template),
  }),
  health({ observed, strategy, desired, updated, available }) {
    const shortfall = available < desired ? `${available} of ${desired} pods are available` : undefined;
    if (!observed) return NOT_SEEN;
    if (strategy.type === "OnDelete") return healthy(shortfall);
    if (updated < desired) return progressing(`${updated} of ${desired} pods are updated`);
    return shortfall ? progressing(shortfall) : healthy();
  },
  detail: (record, inventory, now) => workloadDetail("DaemonSet", record, inventory, now),
  replicas: ({ desired, available, updated, strategy }) => ({
    desired,
    available,
    maxUnavailable:
      updated < desired && strategy.type !== "OnDelete"
        ? scaledCount(strategy.rollingUpdate?.maxUnavailable ?? 1, desired, Math.ceil)
        : undefined,
  }),
});
