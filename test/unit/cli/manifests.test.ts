import { expect, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { rbacManifest } from "../../../cli/manifests/rbac.ts";
import { tunnelManifest } from "../../../cli/manifests/tunnel.ts";
import { resolveConfig } from "../../../shared/config/config.ts";
import { KINDS } from "../../../shared/resources/registry.ts";

const config = (yaml = "") => resolveConfig(parse(yaml), () => undefined);
const objectsOf = (manifest) => parseAllDocuments(manifest).map((document) => document.toJS());
const rulesOf = (yaml) => objectsOf(rbacManifest(config(yaml), {})).flatMap(({ rules = [] }) => rules);

test("the role covers every kind in the registry, and only reads", () => {
  const rules = rulesOf("");
  const granted = rules.flatMap(({ apiGroups, resources }) => resources.map((resource) => `${apiGroups}/${resource}`));
  expect(granted).toEqual(expect.arrayContaining(KINDS.map(({ group, plural }) => `${group}/${plural}`)));
  expect(new Set(rules.flatMap(({ verbs }) => verbs))).toEqual(new Set(["get", "list", "watch"]));
  expect(granted.filter((resource) => /secrets|\*/.test(resource))).toEqual([]);
});

test("the role reads one ConfigMap, by name", () => {
  expect(rulesOf("").filter(({ resources }) => resources.includes("configmaps"))).toEqual([
    { apiGroups: [""], resources: ["configmaps"], resourceNames: ["cluster-autoscaler-status"], verbs: ["get"] },
  ]);
});

test.each([
  ["kind: Certificate", "certificates"],
  ["kind: Policy", "policies"],
  ["kind: Relay", "relays"],
  ["kind: Prometheus", "prometheuses"],
  ["kind: queues", "queues"],
  ["kind: Redis, plural: redis", "redis"],
])("a custom resource with %s is granted as %s", (fields, plural) => {
  const rules = rulesOf(`resources: [{ group: a.test, ${fields} }]`);
  expect(rules).toContainEqual({ apiGroups: ["a.test"], resources: [plural], verbs: ["list", "watch"] });
});

const FLEET = "clusters: [{ name: eu, url: https://k8s-eu.test }, { name: us, url: https://k8s-us.test }]";

test("the tunnel serves the chosen cluster's hostname, and verifies the API server with the cluster's CA", () => {
  const [, settings, deployment] = objectsOf(tunnelManifest(config(FLEET), { cluster: "us" }));
  expect(parse(settings.data["config.yaml"]).ingress).toEqual([
    {
      hostname: "k8s-us.test",
      service: "https://kubernetes.default.svc",
      originRequest: { caPool: "/etc/cloudflared/ca.crt", originServerName: "kubernetes.default.svc" },
    },
    { service: "http_status:404" },
  ]);
  expect(deployment.spec.template.spec.volumes[0].projected.sources).toContainEqual({
    configMap: { name: "kube-root-ca.crt" },
  });
});

test("among several clusters, the tunnel's must be named", () => {
  expect(() => tunnelManifest(config(FLEET), {})).toThrow("Choose with --cluster: eu, us.");
  expect(() => tunnelManifest(config(FLEET), { cluster: "eu1" })).toThrow('Did you mean "eu"?');
});
