import * as z from "zod";
import { IntOrString } from "../../kubernetes/object.ts";
import { objectName, safeUrl } from "../redact.ts";
import { count, flag, lenient, optionalObject, optionalText, rows, texts } from "../wire.ts";

// Properties can hold anything that a definition accepts, environment and Helm values included, so only the fields
// listed here are read. A Secret or ConfigMap is kept by its name, and a probe without its command and headers.
const Names = lenient(rows({ name: optionalText }));
const amount = lenient(IntOrString.optional());

const Volumes = rows({
  name: optionalText,
  type: optionalText,
  mountPath: optionalText,
  isAppResource: flag,
  defaultMode: count,
  claimName: optionalText,
  cmName: optionalText,
  secretName: optionalText,
  medium: optionalText,
  items: rows({ key: optionalText, path: optionalText, mode: count }),
});

const Probe = optionalObject({
  httpGet: optionalObject({ path: safeUrl, port: amount, scheme: optionalText }),
  tcpSocket: optionalObject({ port: amount }),
  grpc: optionalObject({ port: amount, service: optionalText }),
  exec: optionalObject({}),
  initialDelaySeconds: count,
  periodSeconds: count,
  timeoutSeconds: count,
  successThreshold: count,
  failureThreshold: count,
});
const probes = { livenessProbe: lenient(Probe), readinessProbe: lenient(Probe) };

const ComponentProperties = optionalObject({
  image: lenient(optionalText),
  imagePullPolicy: lenient(optionalText),
  imagePullSecrets: lenient(texts),
  addRevisionLabel: lenient(flag),
  cpu: amount,
  memory: amount,
  ports: lenient(rows({ port: count, protocol: optionalText, type: optionalText })),
  volumes: lenient(Volumes),
  env: Names,
  ...probes,
});

const ScalePolicy = optionalObject({ type: optionalText, value: count, stabilizationWindowSeconds: count });

/** An autoscaler trait's metric has the first four fields. A monitor trait's has a name and the rest. */
const Metrics = rows({
  type: optionalText,
  name: optionalText,
  value: amount,
  describedObject: optionalObject({ apiVersion: optionalText, kind: optionalText, name: optionalText }),
  uid: optionalText,
  title: optionalText,
  description: optionalText,
  unit: optionalText,
  expression: optionalText,
});

const TraitProperties = optionalObject({
  replicas: lenient(count),
  action: lenient(optionalText),
  minReplicas: lenient(count),
  maxReplicas: lenient(count),
  min: lenient(count),
  max: lenient(count),
  metrics: lenient(Metrics),
  scalePolicy: lenient(optionalObject({ up: ScalePolicy, down: ScalePolicy })),
  sources: lenient(rows({ path: safeUrl, scheme: optionalText, port: amount, interval: amount })),
  domain: lenient(optionalText),
  type: lenient(optionalText),
  tls: lenient(objectName),
  tlsType: lenient(optionalText),
  http: lenient(z.record(z.string(), z.number()).optional()),
  env: Names,
  ...probes,
});

const StepProperties = optionalObject({
  storages: lenient(rows({ name: optionalText, size: optionalText, type: optionalText, cluster: optionalText })),
  configs: lenient(rows({ name: optionalText, type: optionalText, cluster: optionalText })),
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
