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
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: web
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
    expect(read(text)).toMatchObject({
      kind: "Deployment",
      namespace: "shop",
      name: "web",
      replicas: 3,
      labels: { app: "web" },
    });
    const containers = [{ name: "web", image: "web", resources: { requests: { cpu: "500m" } } }];
    expect(read(text).spec).toEqual({ containers, volumes: [] });
  });

  test("a number or a boolean where text is meant stays as it was written", () => {
    const { spec } = read(withSpec("nodeSelector: {version: 1.10, rack: 007, spot: true, 区域: 东, worker: }"));
    expect(spec.nodeSelector).toEqual({ version: "1.10", rack: "007", spot: "true", 区域: "东", worker: "" });
  });

  test.each(["ReplicaSet", "StatefulSet", "DaemonSet", "Job", "Rollout", "CloneSet"])(
    "a %s's template is found",
    (kind) => expect(read(JSON.stringify(web({}, kind)))).toMatchObject({ kind, labels: { app: "web" } }),
  );

  test.each([
    { kind: "Pod", ...web().spec.template },
    { kind: "PodTemplate", template: web().spec.template },
    { kind: "ReplicationController", spec: { template: web().spec.template } },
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

describe("a manifest that can be counted", () => {
  const account = (labels) => `---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: web, labels: ${labels}}\n`;

  test.each([
    ["as it is", DEPLOYMENT],
    ["with an octal mode", withSpec("volumes: [{name: a, secret: {secretName: a, defaultMode: 0644}}]")],
    ["beside a custom kind", `${DEPLOYMENT}---\n{apiVersion: a.test/v1, kind: Jobs, anything: 1}`],
    ["in a chart of a megabyte", DEPLOYMENT + account(`{a: b} # ${"long ".repeat(200)}\n  `).repeat(1000)],
  ])("has no note %s", (_, text) => expect(read(text)).toMatchObject({ wanted: 3, refusals: [], warnings: [] }));

  test.each([
    [DEPLOYMENT + account("{app: web, app: web}"), "Line 23: This key is given twice"],
    [edit("cpu: 500m", "memory: 512m"), "0.512 bytes: m means thousandths. Did you mean 512Mi?"],
    [edit("cpu: 500m", "memory: 512"), "is 512 bytes"],
    [edit("500m", "500M"), "Did you mean 500m?"],
  ])("is accepted with a warning (%#)", (text, warning) => {
    expect(read(text)).toMatchObject({ refusals: [], warnings: [expect.stringContaining(warning)] });
  });

  test.each([
    [edit("apps/v1", "extensions/v1beta1"), "Line 1: apiVersion must be apps/v1."],
    [edit("Deployment", "deployment"), "Line 2: kind must be Deployment."],
    [edit("replicas: 3", 'replicas: "3"'), "without quotes"],
    [withSpec("nodeSelector: {spot: yes}"), "YAML reads it as a boolean. Put it in quotes."],
    [edit("{app: web}", "{app: api}"), "spec.selector does not match the labels of the template."],
    [edit("image: web", ""), "image is missing."],
    [edit("cpu: 500m", "nvidia.com/gpu: 1"), "needs a limit of the same amount."],
    [DEPLOYMENT + account("{version: 1.2}"), "metadata.labels.version must be text"],
  ])("comes with the reason why Kubernetes would refuse it (%#)", (text, refusal) => {
    expect(read(text)).toMatchObject({ wanted: 3, refusals: [expect.stringContaining(refusal)] });
  });

  test("a field of a newer Kubernetes, or of a custom kind, is only a warning", () => {
    const text = withSpec("futureField: 1");
    const noted = { hasUnknownFields: true, refusals: [], warnings: [expect.stringContaining("futureField")] };
    expect(read(text, { validate: "false" })).toMatchObject(noted);
    expect(read(text.replace("apps/v1", "apps.kruise.io/v1alpha1"))).toMatchObject(noted);
  });

  test("an autoscaler beside the workload raises what is wanted to its minimum", () => {
    const spec = { scaleTargetRef: { kind: "Deployment", name: "web" }, minReplicas: 6, maxReplicas: 9 };
    const autoscaler = JSON.stringify({ apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler", spec });
    expect(read(`${autoscaler}\n---\n${edit("replicas: 3", "")}`).wanted).toBe(6);
  });

  test("an autoscaler counts only for the workload in its own namespace", () => {
    const autoscaler = (namespace, minReplicas) =>
      JSON.stringify({
        apiVersion: "autoscaling/v2",
        kind: "HorizontalPodAutoscaler",
        metadata: { name: "web", namespace },
        spec: { scaleTargetRef: { kind: "Deployment", name: "web" }, minReplicas, maxReplicas: 9 },
      });
    expect(read([autoscaler("shop", 6), autoscaler("staging", 4), DEPLOYMENT].join("\n---\n")).wanted).toBe(6);
  });
});

describe("a faulty manifest", () => {
  const container = "spec.template.spec.containers[0]";
  const doubling = (step) => Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} ${step(`*a${n}`)}`).join("\n");

  test.each([
    ["", "holds no Kubernetes object"],
    [SERVICE, "holds only Service/web. Send a Pod"],
    [edit("kind: Deployment\n", ""), "Line 1: kind is missing."],
    ["kind: Rollout\nspec: {workloadRef: {name: web}}", "Send the workload that it refers to"],
    ["kind: Deployment\nspec: {}", "Line 2: spec.template is missing."],
    ["kind: Pod\nspec: {containers: []}", "spec.containers must list at least one container."],
    [edit("  replicas", "\treplicas"), "Line 7: This line is indented with a tab"],
    [edit("replicas: 3", "replicas: {{ .Values.replicas }}"), "Line 7: This is a template."],
    [edit("replicas: 3", "replicas: three"), "Line 7: spec.replicas must be a whole number."],
    [SERVICE + DEPLOYMENT, "Line 6: kind is given twice. Is a --- line missing?"],
    [edit("500m", "2 cores"), `Line 19: ${container}.resources.requests.cpu is "2 cores", not a quantity.`],
    [edit("500m", "-1"), "must not be negative"],
    [edit("cpu:", "gpu:"), "requests.gpu is not a resource"],
    [`${DEPLOYMENT}            limits: {cpu: 100m}`, "requests.cpu must not be above its limit"],
    [edit("resources", "resouces"), `${container}.resouces is not a field. Did you mean "resources"?`],
    [
      edit("  requests:", "requests:"),
      `${container}.requests does not belong here. Check its indentation: it may belong under resources.`,
    ],
    [edit("replicas: 3", "nodeSelector: {disk: ssd}"), "Line 7: spec.nodeSelector does not belong here."],
    [withSpec("tolerations: [{operator: exists}]"), 'operator is "exists", and must be one of Equal, Exists.'],
    [withSpec("tolerations: {operator: Exists}"), 'tolerations must be a list, with "- " before each item.'],
    [withSpec("topologySpreadConstraints: [{maxSkew: 1}]"), "topologySpreadConstraints[0].topologyKey is missing."],
    [edit("  template:", "  template:\n    replicas: 3"), "Line 10: spec.template.replicas does not belong here."],
    [edit("  template:", "  template:\n    initContainers: []"), "it may belong under spec."],
    [withSpec("affinity: {nodeAffinity: {nodeSelectorTerms: []}}"), "it may belong under requiredDuringScheduling"],
    [withSpec("affinity: {nodeAffinity: {requiredDuringScheduling: {}}}"), 'Did you mean "requiredDuringSchedulingIg'],
    [withSpec("topologySpreadConstraints: [{labelSelector: {app: web}}]"), "Labels go under matchLabels."],
    [edit("Deployment", "Deploymnet"), 'Line 2: kind is not a kind. Did you mean "Deployment"?'],
    [`${DEPLOYMENT}---\nkind: StatefullSet`, 'Did you mean "StatefulSet"?'],
    [withSpec("futureField: 1"), "For a newer cluster, add validate=false."],
    ["a: &a [*a]", "This alias is inside its own anchor"],
    ["[".repeat(20_000) + "]".repeat(20_000), "Line 1"],
    [`// web\n${JSON.stringify(object, null, 2)}`, "Line 1: A comment must start with #."],
  ])("is refused with its cause (%#)", (text, cause) => {
    expect(() => read(text)).toThrow(
      expect.objectContaining({ code: "invalid_manifest", message: expect.stringContaining(cause) }),
    );
  });

  test.each([
    [`a: [${"1,".repeat(125_000)}]`, "has over 250,000 YAML tokens"],
    [`a0: &a0 [x]\n${doubling((alias) => `[${alias}, ${alias}]`)}`, "expands to over 1,000,000 values"],
    [`a0: &a0 {x: y}\n${doubling((alias) => `{<<: [${alias}, ${alias}]}`)}`, "expands to over 1,000,000 values"],
  ])("is refused when it is too large (%#)", (text, cause) => {
    expect(() => read(text)).toThrow(
      expect.objectContaining({ code: "manifest_too_large", message: expect.stringContaining(cause) }),
    );
  });
});
