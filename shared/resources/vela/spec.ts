import * as z from "zod";
import { IntOrString } from "../../kubernetes/object.ts";
import { count, lenient, optionalObject, optionalText, rows } from "../wire.ts";

// Properties are whatever a definition accepts, environment values and Helm values included. Only these pass.
const Names = lenient(rows({ name: optionalText }));
const amount = lenient(IntOrString.optional());

const ComponentProperties = optionalObject({
  image: lenient(optionalText),
  cpu: amount,
  memory: amount,
  ports: lenient(rows({ port: count, protocol: optionalText, type: optionalText })),
  volumes: lenient(rows({ name: optionalText, type: optionalText, mountPath: optionalText })),
  env: Names,
});

const TraitProperties = optionalObject({
  replicas: lenient(count),
  action: lenient(optionalText),
  minReplicas: lenient(count),
  maxReplicas: lenient(count),
  min: lenient(count),
  max: lenient(count),
  metrics: lenient(rows({ type: optionalText, name: optionalText })),
  domain: lenient(optionalText),
  http: lenient(z.record(z.string(), z.number()).optional()),
  env: Names,
});

const StepProperties = optionalObject({
  storages: lenient(rows({ name: optionalText, size: optionalText, type: optionalText })),
  configs: Names,
});

export const VelaSpec = optionalObject({
  components: rows({
    name: optionalText,
    type: optionalText,
    properties: lenient(ComponentProperties),
    traits: rows({ type: optionalText, properties: lenient(TraitProperties) }),
  }),
  policies: rows({ name: optionalText, type: optionalText }),
  workflow: optionalObject({
    steps: rows({ name: optionalText, type: optionalText, properties: lenient(StepProperties) }),
  }),
});

export const VELA_API = { group: "core.oam.dev", versions: ["v1beta1"], namespaced: true };
