import * as z from "zod";
import { IntOrString } from "../../kubernetes/object.ts";
import { count, lenient, rows, section, text } from "../wire.ts";

// Properties are whatever a definition accepts, environment values and Helm values included. Only these pass.
const Names = lenient(rows({ name: text }));
const amount = lenient(IntOrString.optional());

const ComponentProperties = section({
  image: lenient(text),
  cpu: amount,
  memory: amount,
  ports: lenient(rows({ port: count, protocol: text, type: text })),
  volumes: lenient(rows({ name: text, type: text, mountPath: text })),
  env: Names,
});

const TraitProperties = section({
  replicas: lenient(count),
  action: lenient(text),
  minReplicas: lenient(count),
  maxReplicas: lenient(count),
  min: lenient(count),
  max: lenient(count),
  metrics: lenient(rows({ type: text, name: text })),
  domain: lenient(text),
  http: lenient(z.record(z.string(), z.number()).optional()),
  env: Names,
});

const StepProperties = section({ storages: lenient(rows({ name: text, size: text, type: text })), configs: Names });

export const VelaSpec = section({
  components: rows({
    name: text,
    type: text,
    properties: lenient(ComponentProperties),
    traits: rows({ type: text, properties: lenient(TraitProperties) }),
  }),
  policies: rows({ name: text, type: text }),
  workflow: section({ steps: rows({ name: text, type: text, properties: lenient(StepProperties) }) }),
});

export const VELA_API = { group: "core.oam.dev", versions: ["v1beta1"], namespaced: true };
