import { expect, test } from "vitest";
import { makeNodePool } from "../../../cli/demo/capacity/karpenter-objects.ts";
import { capacityOf } from "../../support/capacity.ts";
import { detailOf, manifestsOf } from "../../support/resources.ts";

const velaComponent = (component) =>
  detailOf(manifestsOf("core.oam.dev/v1beta1", "Application")({ components: [component] })).components[0];
const trait = (properties) => velaComponent({ traits: [{ properties }] }).traits[0].properties;

test.each([
  { livenessProbe: { httpGet: { path: "/live", port: 8080, scheme: "HTTP" }, periodSeconds: 5 } },
  { readinessProbe: { tcpSocket: { port: "http" }, failureThreshold: 3 } },
  {
    sources: [{ path: "/metrics", scheme: "http", port: 9090, interval: 30 }],
    metrics: [{ uid: "1", title: "Orders", name: "orders", unit: "1/s", expression: "rate(orders[5m])" }],
  },
  {
    metrics: [{ type: "Resource", name: "cpu", value: "70" }],
    scalePolicy: { up: { type: "Percent", value: 50, stabilizationWindowSeconds: 0 } },
  },
  { domain: "shop.example.com", type: "https", tls: "shop-tls", tlsType: "secret" },
])("an OAM trait keeps %j", (properties) => {
  expect(trait(properties)).toEqual(properties);
});

test("a probe loses its command, headers and query, and a key in place of a Secret's name is dropped", () => {
  const httpGet = { path: "/live?token=x", httpHeaders: [{ name: "Authorization", value: "x" }] };
  expect(
    trait({ livenessProbe: { exec: { command: ["x"] } }, readinessProbe: { httpGet }, tls: "-----BEGIN KEY-----" }),
  ).toEqual({ livenessProbe: { exec: {} }, readinessProbe: { httpGet: { path: "/live" } } });
});

test("an OAM component keeps its pull settings and its volumes' sources", () => {
  const properties = {
    imagePullPolicy: "Always",
    imagePullSecrets: ["registry"],
    volumes: [
      { name: "data", type: "pvc", claimName: "data" },
      { name: "keys", type: "secret", secretName: "keys", items: [{ key: "a", path: "a.pem", mode: 256 }] },
      { name: "settings", type: "configMap", cmName: "settings" },
    ],
  };
  expect(velaComponent({ properties }).properties).toEqual(properties);
});

test("Argo CD's ignored differences, directory settings and retries are served", () => {
  const retry = { limit: 5, backoff: { duration: "5s", factor: 2 } };
  const ignoreDifferences = [{ group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] }];
  const spec = { source: { directory: { recurse: true } }, ignoreDifferences, syncPolicy: { retry } };
  const served = { sources: [spec.source], ignoreDifferences, syncPolicy: { retry } };
  const argo = (kind) => manifestsOf("argoproj.io/v1alpha1", kind);

  const application = {
    ...argo("Application")(spec, { operationState: { operation: { retry } } }),
    operation: { retry },
  };
  expect(detailOf(application)).toMatchObject({ ...served, operation: { retry }, requestedRetry: retry });
  expect(detailOf(argo("ApplicationSet")({ template: { spec } })).template).toMatchObject(served);
});

test.each(["Build", "BuildRun"])("a %s names its Secrets", (kind) => {
  const spec = { source: { git: { secret: "git" } }, output: { image: "shop", pushSecret: "registry" } };
  expect(detailOf(manifestsOf("build.alauda.io/v1alpha1", kind)(spec))).toMatchObject(spec);
});

test("a pool was updated when its spec was last written, whatever Karpenter has written to its status since", () => {
  const pool = makeNodePool("general");
  const managedFields = [
    { time: "2027-02-02T00:00:00Z" },
    { time: "2027-02-01T00:00:00Z" },
    { time: "2027-02-03T00:00:00Z", subresource: "status" },
  ];
  const edited = { ...pool, metadata: { ...pool.metadata, managedFields } };
  expect(capacityOf([edited]).pool("general").updatedAt).toBe("2027-02-02T00:00:00.000Z");
  expect(capacityOf([pool]).pool("general")).not.toHaveProperty("updatedAt");
});
