import * as z from "zod";
import { findCondition } from "../../kubernetes/conditions.ts";
import { IntOrString, Metadata } from "../../kubernetes/object.ts";
import { degraded, healthy, progressing, suspended, unknown } from "../health.ts";
import { defineKind } from "../kind.ts";
import { SafeConditions } from "../redact.ts";
import { byPhase, explain, NOT_REPORTED } from "../verdicts.ts";
import { count, optionalObject, optionalText, texts } from "../wire.ts";

const Size = optionalObject({ storage: IntOrString.optional() });
const ClaimSpec = optionalObject({
  storageClassName: optionalText,
  accessModes: texts,
  volumeMode: optionalText,
  volumeName: optionalText,
  resources: optionalObject({ requests: Size }),
});

const storageOf = ({ resources, ...spec }: z.infer<typeof ClaimSpec> = {}) => ({
  ...spec,
  requested: resources?.requests?.storage,
});

export const volumeClaim = defineKind({
  group: "",
  kind: "PersistentVolumeClaim",
  plural: "persistentvolumeclaims",
  versions: ["v1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: ClaimSpec,
    status: optionalObject({ phase: optionalText, capacity: Size }),
  }),
  reduce: ({ spec, status }) => ({
    phase: status?.phase,
    storage: { ...storageOf(spec), capacity: status?.capacity?.storage },
  }),
  health: ({ phase }) =>
    phase ? byPhase({ Bound: "Healthy", Pending: "Progressing", Lost: "Degraded" }, phase) : unknown("It has no phase"),
  detail: ({ phase, storage }) => ({ phase, ...storage }),
});

export const dataVolume = defineKind({
  group: "cdi.kubevirt.io",
  kind: "DataVolume",
  plural: "datavolumes",
  versions: ["v1beta1", "v1alpha1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({ pvc: ClaimSpec, storage: ClaimSpec, source: z.record(z.string(), z.unknown()).optional() }),
    status: optionalObject({
      phase: optionalText,
      progress: optionalText,
      restartCount: count,
      conditions: SafeConditions,
    }),
  }),
  reduce: ({ spec = {}, status = {} }) => ({
    source: Object.keys(spec.source ?? {})[0],
    storage: storageOf(spec.storage ?? spec.pvc),
    status,
  }),
  health({ status: { phase, conditions } }) {
    const running = findCondition(conditions, "Running");
    if (phase === "Succeeded") return healthy();
    if (phase === "Paused") return suspended("The transfer is paused");
    if (phase === "Failed" || phase === "Unknown") return degraded(running?.message || `The phase is ${phase}`);
    if (running?.status === "False" && running.reason === "Error") return degraded(explain(running));
    return phase ? progressing(`The phase is ${phase}`) : NOT_REPORTED;
  },
  detail: ({ name, namespace, source, storage, status }, inventory) => ({
    ...status,
    ...storage,
    source,
    capacity: inventory.get(volumeClaim, name, namespace)?.storage.capacity,
  }),
});
