import { afterAll, beforeAll, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { isObject } from "../../shared/lib/collections.ts";
import { isDomainError } from "../../shared/lib/errors.ts";
import stored from "../../shared/planning/manifest/kubernetes-schema.json";
import { startControlPlane } from "../support/control-plane.ts";
import { deriveSchema } from "../support/kubernetes-schema.ts";
import { read } from "../unit/planning/fixtures.ts";

const POD = `
metadata: { labels: { app: web } }
spec:
  nodeSelector: { disk: ssd }
  tolerations: [{ key: team, operator: Equal, value: shop, effect: NoExecute, tolerationSeconds: 30 }]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{ matchExpressions: [{ key: arch, operator: In, values: [arm] }] }]
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - { topologyKey: host, labelSelector: { matchLabels: { app: web } } }
  topologySpreadConstraints:
    - { topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: { matchLabels: { app: web } } }
  initContainers: [{ name: init, image: init }]
  containers:
    - name: web
      image: web
      imagePullPolicy: Always
      env: [{ name: MODE, value: live }]
      ports: [{ containerPort: 80, protocol: TCP }]
      readinessProbe: { httpGet: { port: 80, httpHeaders: [{ name: Host, value: web }] } }
      volumeMounts: [{ name: cache, mountPath: /cache, readOnly: true }]
      resources: { requests: { cpu: 500m, a.test/gpu: 1 }, limits: { memory: 1Gi, a.test/gpu: 1 } }
  volumes: [{ name: cache, emptyDir: { medium: Memory } }]
`;
const small = (more = {}) => ({
  metadata: { labels: { app: "web" } },
  spec: { containers: [{ name: "web", image: "web" }], ...more },
});
const selector = { matchLabels: { app: "web" } };
const job = { parallelism: 2, template: small({ restartPolicy: "Never" }) };
const WORKLOADS = [
  ["Deployment", "apps/v1", { replicas: 3, selector, template: parse(POD) }],
  ["StatefulSet", "apps/v1", { replicas: 3, serviceName: "web", selector, template: small() }],
  ["DaemonSet", "apps/v1", { selector, template: small() }],
  ["Job", "batch/v1", job],
  ["CronJob", "batch/v1", { schedule: "@daily", jobTemplate: { spec: job } }],
];

let plane;
beforeAll(async () => {
  plane = await startControlPlane();
});
afterAll(() => plane?.stop());

/** Each makes one slip at `parent[key]`. */
const SLIPS = {
  deleted: (parent, key) => delete parent[key],
  misspelt(parent, key) {
    parent[`${key.slice(0, -1)}z`] = parent[key];
    delete parent[key];
  },
  "indented too little"(parent, key, grandparent) {
    if (!isObject(grandparent) || key in grandparent) return;
    grandparent[key] = parent[key];
    delete parent[key];
  },
  "of another type"(parent, key) {
    const value = parent[key];
    if (typeof value === "object") parent[key] = Array.isArray(value) ? value[0] : [value];
    else parent[key] = typeof value === "string" ? 7 : String(value);
  },
};

const pathsIn = (value, path = []) =>
  typeof value === "object"
    ? Object.entries(value).flatMap(([key, item]) => [
        ...(Array.isArray(value) ? [] : [[...path, key]]),
        ...pathsIn(item, [...path, key]),
      ])
    : [];

function mutationsOf(kind, apiVersion, spec) {
  const slips = pathsIn(spec, ["spec"]).flatMap((path) =>
    Object.entries(SLIPS).map(([slip, make]) => ({ path, slip, make })),
  );
  return slips.map(({ path, slip, make }, index) => {
    const name = `web-${index}`;
    const manifest = JSON.parse(JSON.stringify({ apiVersion, kind, metadata: { name }, spec }));
    const above = (levels) => path.slice(0, -levels).reduce((value, key) => value[key], manifest);
    make(above(1), path.at(-1), path.length > 1 ? above(2) : undefined);
    return { name, title: `${path.join(".")} ${slip}`, text: stringify(manifest) };
  });
}

function isAccepted(text) {
  try {
    return read(text).refusals.length === 0;
  } catch (error) {
    if (isDomainError(error)) return false;
    throw error;
  }
}

/** The names of the objects that a server-side dry run would create. kubectl goes on past those that it cannot. */
async function acceptedByKubectl(texts) {
  const dryRun = plane.kubectl(["create", "--dry-run=server", "--output=name", "--filename=-"], texts.join("---\n"));
  const output = await dryRun.catch((error) => error.stdout);
  return new Set(output.match(/(?<=\/)web-\d+/g));
}

test.each(WORKLOADS)("a %s with one slip is accepted just when kubectl accepts it", async (kind, apiVersion, spec) => {
  const mutations = mutationsOf(kind, apiVersion, spec);
  const accepted = await acceptedByKubectl(mutations.map(({ text }) => text));
  const disagreements = mutations
    .filter(({ name, text }) => isAccepted(text) !== accepted.has(name))
    .map(({ name, title }) => `${title}: kubectl ${accepted.has(name) ? "accepts" : "refuses"} it`);
  expect(disagreements).toEqual([]);
  expect(accepted.size).toBeGreaterThan(0);
  expect(accepted.size).toBeLessThan(mutations.length);
});

test("a key that is given twice does not stop kubectl, and so is no refusal", async () => {
  const text = stringify({ apiVersion: "batch/v1", kind: "Job", metadata: { name: "web-1" }, spec: job });
  const twice = text.replace("  parallelism: 2", "  parallelism: 9\n  parallelism: 2");
  expect(await acceptedByKubectl([twice])).toEqual(new Set(["web-1"]));
  expect(read(twice)).toMatchObject({ wanted: 2, refusals: [] });
});

test("the stored schema is that of the API server", async () => {
  expect(stored).toEqual(await deriveSchema(plane));
});
