import * as z from "zod";
import { Metadata, scaledCount } from "../../kubernetes/object.ts";
import { healthy, progressing } from "../health.ts";
import { defineKind } from "../kind.ts";
import { containersOf, landingFieldsOf, PodTemplate } from "../pod-template.ts";
import { NOT_SEEN } from "../verdicts.ts";
import { count, optionalObject, optionalText } from "../wire.ts";
import { Strategy, workloadDetail } from "./detail.ts";

export const statefulSet = defineKind({
  group: "apps",
  kind: "StatefulSet",
  plural: "statefulsets",
  versions: ["v1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({ replicas: count, updateStrategy: Strategy.optional(), template: PodTemplate.optional() }),
    status: optionalObject({
      observedGeneration: count,
      replicas: count,
      readyReplicas: count,
      availableReplicas: count,
      updatedReplicas: count,
      currentRevision: optionalText,
      updateRevision: optionalText,
    }),
  }),
  reduce: ({ metadata, spec = {}, status = {} }) => ({
    desired: spec.replicas ?? 1,
    current: status.replicas ?? 0,
    ready: status.readyReplicas ?? 0,
    // Clusters before 1.22 do not report availability.
    available: status.availableReplicas ?? status.readyReplicas ?? 0,
    updated: status.updatedReplicas ?? 0,
    observed: (status.observedGeneration ?? 0) >= Math.max(1, metadata.generation ?? 0),
    revising: status.updateRevision !== status.currentRevision,
    revision: status.updateRevision,
    strategy: spec.updateStrategy ?? {},
    containers: containersOf(spec.template),
    ...landingFieldsOf(metadata, spec.template),
  }),
  health({ observed, ready, desired, updated, revising, strategy }) {
    if (!observed) return NOT_SEEN;
    if (ready < desired) return progressing(`${ready} of ${desired} replicas are ready`);
    if (strategy.type === "OnDelete") return healthy();
    if (strategy.rollingUpdate) {
      const due = desired - (strategy.rollingUpdate.partition ?? 0);
      return updated < due ? progressing(`${updated} of ${due} replicas are updated`) : healthy();
    }
    return revising ? progressing(`${updated} of ${desired} replicas are updated`) : healthy();
  },
  detail: (record, inventory, now) => workloadDetail("StatefulSet", record, inventory, now),
  replicas({ desired, available, updated, revising, strategy }) {
    const { partition = 0, maxUnavailable = 1 } = strategy.rollingUpdate ?? {};
    // With a partition, the two revisions differ for good. The rollout ends once the pods above it are updated.
    const rolling = revising && strategy.type !== "OnDelete" && (partition === 0 || updated < desired - partition);
    const allowed = Math.max(1, scaledCount(maxUnavailable, desired, Math.floor));
    return { desired, available, maxUnavailable: rolling ? allowed : undefined };
  },
});
