import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { read, web } from "./fixtures.ts";

const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: 3
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          resources:
            requests:
              cpu: 500m
`;
const SERVICE = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n";
const object = parse(DEPLOYMENT);
const edit = (from, to) => DEPLOYMENT.replace(from, to);
const withSpec = (lines) => edit("      containers:", `      ${lines}\n      containers:`);

describe("a manifest as people save it", () => {
  test.each(
    Object.entries({
      plain: DEPLOYMENT,
      CRLF: DEPLOYMENT.replaceAll("\n", "\r\n"),
      "a byte-order mark": `\uFEFF${DEPLOYMENT}`,
      "UTF-16": Buffer.from(`\uFEFF${DEPLOYMENT}`, "utf16le"),
      "big-endian UTF-16": Buffer.from(`\uFEFF${DEPLOYMENT}`, "utf16le").swap16(),
      "no-break spaces": DEPLOYMENT.replaceAll(" ", "\u00A0"),
      "a code fence": `\`\`\`yaml\n${DEPLOYMENT}\`\`\`\n`,
      JSON: JSON.stringify(object),
      "JSON with tabs": JSON.stringify(object, null, "\t"),
      "several documents": `# Source: chart\n---\n${SERVICE}---\n\n---\n${DEPLOYMENT}---\n`,
      "a List": JSON.stringify({ kind: "List", items: [parse(SERVICE), object] }),
      "a DeploymentList": JSON.stringify({ kind: "DeploymentList", items: [{ ...object, kind: undefined }] }),
      "a bare array": JSON.stringify([object]),
      "a kind in lower case": edit("Deployment", "deployment"),
      "a kind by its plural": edit("Deployment", "deployments"),
      "a quoted number": edit("replicas: 3", 'replicas: "3"'),
      "empty keys": `${withSpec("tolerations:\n      affinity: ~\n      nodeSelector:")}              memory:\nstatus:\n`,
      "an anchor and a merge": `x-small: &small {cpu: 500m}\n${edit("cpu: 500m", "<<: *small")}`,
      "a Rollout that refers to it": `kind: Rollout\nspec: {workloadRef: {name: web}}\n---\n${DEPLOYMENT}`,
    }),
  )("%s gives the same pod", (_, text) => {
    expect(read(text)).toEqual({
      kind: "Deployment",
      namespace: "shop",
      name: "web",
      replicas: 3,
      labels: { app: "web" },
      spec: { containers: [{ name: "web", resources: { requests: { cpu: "500m" } } }], volumes: [] },
    });
  });

  test("a number or a boolean where text is meant stays as it was written", () => {
    const { spec } = read(withSpec("nodeSelector: {version: 1.10, rack: 007, spot: true, 区域: 东, worker: }"));
    expect(spec.nodeSelector).toEqual({ version: "1.10", rack: "007", spot: "true", 区域: "东", worker: "" });
  });

  test.each(["ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job", "Rollout", "CloneSet"])(
    "a %s's template is found",
    (kind) => expect(read(JSON.stringify(web({}, kind)))).toMatchObject({ kind, labels: { app: "web" } }),
  );

  test.each([
    { kind: "Pod", ...web().spec.template },
    { kind: "PodTemplate", ...web().spec },
    { kind: "CronJob", spec: { jobTemplate: { spec: web().spec } } },
  ])("a $kind's template is found", (manifest) => {
    expect(read(JSON.stringify(manifest))).toMatchObject({ kind: manifest.kind, labels: { app: "web" } });
  });

  test("the node of a pod that was read from a cluster is forgotten, and an author's is kept", () => {
    const pod = (metadata) =>
      JSON.stringify({ kind: "Pod", metadata, spec: web({ nodeName: "a" }).spec.template.spec });
    expect(read(pod({ uid: "1" })).spec.nodeName).toBeUndefined();
    expect(read(pod({})).spec.nodeName).toBe("a");
  });

  test("a name chooses among several workloads, and a namespace fills in for a missing one", () => {
    const text = `${DEPLOYMENT}---\n${JSON.stringify(web({}, "Job"))}`;
    expect(read(text, { name: "job/web", namespace: "batch" })).toMatchObject({ kind: "Job", namespace: "batch" });
    expect(read(text, { name: "Deployment/web", namespace: "batch" }).namespace).toBe("shop");
    expect(() => read(text)).toThrow("several workloads. Choose one with ?name=KIND/NAME: Deployment/web, Job/web.");
    expect(() => read(text, { name: "api" })).toThrow('no workload "api"');
  });
});

describe("a faulty manifest", () => {
  const container = "spec.template.spec.containers[0]";
  const doubling = (step) => Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} ${step(`*a${n}`)}`).join("\n");

  test.each([
    ["", "holds no Kubernetes object"],
    [SERVICE, "holds only Service/web. Send a Pod"],
    [edit("kind: Deployment\n", ""), "an object with no kind"],
    ["kind: Rollout\nspec: {workloadRef: {name: web}}", "Send the workload that it refers to"],
    ["kind: Deployment\nspec: {}", "Line 2: spec.template is missing."],
    ["kind: Pod\nspec: {containers: []}", "spec.containers must list at least one container."],
    [edit("  replicas", "\treplicas"), "Line 7: This line is indented with a tab"],
    [edit("replicas: 3", "replicas: {{ .Values.replicas }}"), "Line 7: This is a template."],
    [edit("replicas: 3", "replicas: three"), "Line 7: spec.replicas must be a whole number."],
    [SERVICE + DEPLOYMENT, "Line 5: This key is given twice. Keep one of them. Is a --- line missing?"],
    [edit("500m", "2 cores"), `Line 17: ${container}.resources.requests.cpu is "2 cores", not a quantity.`],
    [edit("500m", "-1"), "must not be negative"],
    [edit("cpu:", "gpu:"), "requests.gpu is not a resource"],
    [`${DEPLOYMENT}            limits: {cpu: 100m}`, "requests.cpu must not be above its limit"],
    [edit("resources", "resouces"), `${container}.resouces is not a field. Did you mean "resources"?`],
    [edit("  requests:", "requests:"), `${container}.requests does not belong here. Check its indentation.`],
    [edit("replicas: 3", "nodeSelector: {disk: ssd}"), "Line 7: spec.nodeSelector does not belong here."],
    [withSpec("tolerations: [{operator: exists}]"), 'operator is "exists", and must be one of Equal, Exists.'],
    [withSpec("tolerations: {operator: Exists}"), "tolerations must be a list."],
    [withSpec("topologySpreadConstraints: [{maxSkew: 1}]"), "topologySpreadConstraints[0].topologyKey is missing."],
    ["a: &a [*a]", "This alias is inside its own anchor"],
    ["[".repeat(20_000) + "]".repeat(20_000), "Line 1"],
    [`// web\n${JSON.stringify(object, null, 2)}`, "Line 1: A comment must start with #."],
  ])("is refused with its cause (%#)", (text, cause) => {
    expect(() => read(text)).toThrow(
      expect.objectContaining({ code: "invalid_manifest", message: expect.stringContaining(cause) }),
    );
  });

  test.each([
    ["#".repeat(256 * 1024 + 1), "is over 256 KiB"],
    ["}".repeat(50_001), "has over 50,000 YAML tokens"],
    [`a0: &a0 [x]\n${doubling((alias) => `[${alias}, ${alias}]`)}`, "expands to over 100,000 values"],
    [`a0: &a0 {x: y}\n${doubling((alias) => `{<<: [${alias}, ${alias}]}`)}`, "expands to over 100,000 values"],
  ])("is refused when it is too large (%#)", (text, cause) => {
    expect(() => read(text)).toThrow(
      expect.objectContaining({ code: "manifest_too_large", message: expect.stringContaining(cause) }),
    );
  });
});
