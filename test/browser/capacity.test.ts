import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { faultsOf } from "../support/browser.ts";
import { startDemoInBrowser } from "../support/browser-demo.ts";
import { answerOf, follow, rowsOf } from "../support/browser-ops.ts";
import { eventually } from "../support/fleetlamp.ts";

let demo;

beforeAll(async () => {
  demo = await startDemoInBrowser();
});
afterEach(() => demo.closeTabs());
afterAll(() => demo?.close());

const manifest = (cpu) => `apiVersion: apps/v1
kind: Deployment
metadata: { name: probe }
spec:
  replicas: 3
  selector: { matchLabels: { app: probe } }
  template:
    metadata: { labels: { app: probe } }
    spec:
      containers:
        - { name: probe, image: probe, resources: { requests: { cpu: ${cpu} } } }
`;

test("the keyboard alone follows a blocked pod from the fleet to the limit that stops it", async () => {
  const page = await demo.operator();
  await follow(page, page.getByRole("link", { name: "prod-us", exact: true }));
  await eventually(async () =>
    expect(await answerOf(page)).toMatch(/^\d+% of CPU and \d+% of memory are requested\. \d+ pods are pending/),
  );
  await follow(page, page.getByRole("link", { name: /ranker-training cannot be scheduled/ }));

  const group = page.getByRole("article", { name: "ranker-training" });
  await group.getByText("Blocked", { exact: true }).waitFor();
  await group.getByText("Insufficient nvidia.com/gpu").waitFor();
  expect(await group.locator(".evaluations li").first().innerText()).toMatch(/^gpu\s.*past its nvidia.com\/gpu limit/s);
  expect(await page.getByRole("article").count()).toBe(1);
  expect(await faultsOf(page)).toEqual([]);

  await follow(page, group.getByRole("link", { name: "gpu", exact: true }));
  await page.getByText("At 100% of its nvidia.com/gpu limit").waitFor();
  expect(await rowsOf(page, "Nodes")).toHaveLength(2);
  expect(await faultsOf(page)).toEqual([]);
});

test("a pending pod's own page leads to its reason", async () => {
  const page = await demo.operator();
  await page.goto("/ops/resources?cluster=prod-us&kind=Pod&q=ranker-training");
  await page
    .getByRole("link", { name: /^ranker-training-/ })
    .first()
    .click();
  await page.getByRole("link", { name: "Why has it no node?" }).click();
  await page.getByRole("article", { name: "ranker-training" }).getByText("past its nvidia.com/gpu limit").waitFor();
  expect(await page.getByRole("article").count()).toBe(1);
});

test("a fit shows the API's count for each cluster, names its limit, and survives a reload", async () => {
  const page = await demo.operator();
  await page.goto("/ops/fit");
  await page.getByLabel("Manifest").fill(manifest("500m"));
  await follow(page, page.getByRole("button", { name: "Find room" }));
  await eventually(async () =>
    expect(await answerOf(page)).toMatch(/has the most room: .*\d+ replicas\. The 3 asked for/),
  );

  const { json } = await demo.request("POST", "/api/clusters/platform/capacity/fit", { body: manifest("500m") });
  const platform = page.locator("summary", { hasText: "platform" });
  expect(json.replicas).toBeGreaterThan(0);
  expect(await platform.innerText()).toMatch(
    new RegExp(`\\s${json.replicas} replicas\\s.*Limited by CPU on 3 nodes`, "s"),
  );

  await follow(page, platform);
  expect(await rowsOf(page, "Nodes of platform")).toHaveLength(3);
  expect(await faultsOf(page)).toEqual([]);

  expect(new URL(page.url()).search).toBe("");
  await page.reload();
  await platform.waitFor();
  expect(await page.getByLabel("Manifest").inputValue()).toBe(manifest("500m"));
});

test("a fit that rests on something unmodelled reads as at most, and says what", async () => {
  const page = await demo.operator();
  const scheduled = `${manifest("500m")}      schedulerName: another\n`;
  await page.goto(`/ops/fit#${new URLSearchParams({ manifest: scheduled })}`);
  const platform = page.locator("summary", { hasText: "platform" });
  expect(await platform.innerText()).toMatch(/At most \d+ replicas\s+May fit/);
  await platform.click();
  await page.getByText("The default scheduler does not choose this pod's node.").waitFor();
});

test("a manifest that Kubernetes would refuse fits nowhere, and one too long for a link says so", async () => {
  const page = await demo.operator();
  await page.goto("/ops/fit");
  const faulty = manifest("500m").replace("app: probe", "app: other");
  await page.getByLabel("Manifest").fill(`${faulty}# ${"x".repeat(40_000)}`);
  await page.getByRole("button", { name: "Find room" }).click();
  await page.getByText("spec.selector does not match").waitFor();
  expect(await answerOf(page)).toBe("Kubernetes would refuse this manifest.");
  expect(await page.getByText("Fits", { exact: true }).count()).toBe(0);
  await page.getByText("too long for a link").waitFor();
  expect(new URL(page.url()).hash).toBe("");
});

test("a manifest that is refused takes the last answer away, and stays to be mended", async () => {
  const page = await demo.operator();
  await page.goto("/ops/fit");
  await page.getByRole("button", { name: "Try an example" }).click();
  await page.getByRole("heading", { name: "Room for Deployment default/indexer" }).waitFor();
  await page.getByLabel("Manifest").fill(manifest("plenty"));
  await page.getByRole("button", { name: "Find room" }).click();
  expect(await page.getByRole("alert").innerText()).toContain("cpu");
  expect(await page.locator("summary").count()).toBe(0);
  expect(await page.getByLabel("Manifest").inputValue()).toBe(manifest("plenty"));
});

test("history keeps its period in the URL, and has its figures in a table", async () => {
  const page = await demo.operator();
  await page.goto("/ops/cluster?name=prod-ap");
  await page.getByText(/requests reach the autoscalers' ceiling .* in about \d+ days/).waitFor();
  await follow(page, page.getByRole("button", { name: "30 days" }));
  await page.reload();
  await follow(page, page.locator("summary", { hasText: "1 gap where nothing was observed" }));
  const { points } = await demo.get("/api/clusters/prod-ap/capacity/history?days=30");
  expect(await rowsOf(page, "History")).toHaveLength(points.length);
  expect(await faultsOf(page)).toEqual([]);
});

test("a group that is no Karpenter pool lists its nodes", async () => {
  const page = await demo.operator();
  await page.goto("/ops/cluster?name=prod-us&view=groups");
  await page.getByRole("link", { name: "general", exact: true }).click();
  await page.waitForURL(/group=eks-nodegroup/);
  expect(await rowsOf(page, "Nodes")).toHaveLength(9);
  expect(await faultsOf(page)).toEqual([]);
});

test.each([
  ["", /of CPU/, "Ledger"],
  ["?name=staging", /No pod is pending/, "Not observed: metrics-server does not answer"],
  ["?name=analytics&view=groups", /1 with a known autoscaler/, "quota of cores is used up"],
  ["?name=prod-us&view=activity", /^Of \d+ episodes/, "became ready"],
  ["?name=prod-eu&view=activity", /Karpenter is not installed/, "Activity needs Karpenter"],
  ["?name=prod-eu&view=resilience", /^Losing .* zone/, "eu-central-1a"],
  ["?name=prod-us&pool=batch&members=workload", /^It is ready/, "Settings and make-up"],
  ["?name=store-oslo", /known only to Paralus/, "fleetlamp manifest agent --cluster store-oslo"],
  ["?name=nowhere", /^$/, "There is no cluster of that name"],
])("/ops/cluster%s answers in its first line, without a fault", async (query, answer, text) => {
  const page = await demo.operator();
  await page.goto(`/ops/cluster${query}`);
  await page.getByText(text).first().waitFor();
  await eventually(async () => expect(await answerOf(page)).toMatch(answer));
  expect(new URL(page.url()).searchParams.has("name")).toBe(true);
  expect(await faultsOf(page)).toEqual([]);
});
