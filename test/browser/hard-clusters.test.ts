import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeNamespace, makeNode, makePod, makeWorkload } from "../../cli/demo/objects.ts";
import { faultsOf, launchBrowser, openTab, signIn } from "../support/browser.ts";
import { answerOf, rowsOf } from "../support/browser-ops.ts";
import { ADMIN_TOKEN, eventually, READ_TOKEN, startFleetlamp } from "../support/fleetlamp.ts";

const NAMES = ["crowded", "blind", "blurred", "lost", "huge"];
const numbered = (index) => `pod-${String(index).padStart(4, "0")}`;

const teamPods = () =>
  Array.from({ length: 5000 }, (_, index) =>
    makePod(numbered(index), {
      namespace: `team-${index % 10}`,
      node: "a",
      waiting: index % 1000 === 7 ? "CrashLoopBackOff" : undefined,
    }),
  );

let clusters;
let lamp;
let browser;

beforeAll(async () => {
  clusters = await Promise.all(NAMES.map(() => startFakeCluster()));
  const [crowded, blind, blurred] = clusters;
  crowded.apply(teamPods());
  for (const cluster of clusters.slice(1, 4)) {
    cluster.apply(
      makeNode("a"),
      makeNamespace("default"),
      makeWorkload("web", { nodes: ["a"], replicas: 2, requests: { cpu: "1", memory: "2Gi" } }),
    );
  }
  blind.deny("pods");
  blurred.apply({ ...makePod("malformed", { node: "a" }), spec: { containers: "none" } });

  // The first cluster stands in for a receiver that is broken: it answers no POST with a 2xx.
  const notify = [{ type: "slack", url: `${crowded.url}/slack` }];
  const config = { notify, clusters: NAMES.map((name, index) => ({ name, url: clusters[index].url })) };
  config.clusters.push({ name: "unread", url: `${blind.url}/nowhere` });
  [lamp, browser] = await Promise.all([startFleetlamp({ config }), launchBrowser()]);
  for (const name of NAMES) await lamp.refresh(name);
});
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
afterAll(() => Promise.all([browser?.close(), lamp?.close(), ...clusters.map((cluster) => cluster.close())]));

async function open(path, token = READ_TOKEN) {
  const page = await openTab(browser, lamp.url);
  await signIn(page, token);
  await page.goto(path);
  return page;
}

/** Gives the page's own CPU time for a step, in milliseconds. Unlike the clock, it is little swayed by a busy machine. */
async function stopwatchOn(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const spent = async () =>
    (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
  // Rows that scroll into view are drawn a frame later.
  const frame = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));";
  return async (step) => {
    const before = await spent();
    await page.evaluate(`(async () => { ${step}; ${frame.repeat(3)} })()`);
    return 1000 * ((await spent()) - before);
  };
}

const searchFor = (text) => `const box = document.querySelector("[type=search]");
  box.value = ${JSON.stringify(text)};
  box.dispatchEvent(new Event("input"))`;

test("5,000 resources are filtered rightly, and only the rows near the screen are drawn", async ({ annotate }) => {
  const page = await open("/ops/resources?cluster=crowded&kind=Pod");
  const names = async () => (await rowsOf(page, "Resources")).map((row) => row.split(/\s/)[0]);
  const count = async () => Number(await page.getByRole("table").getAttribute("aria-rowcount")) - 1;
  const broken = [7, 1007, 2007, 3007, 4007].map(numbered);
  expect((await names()).slice(0, 5)).toEqual(broken);
  expect(await answerOf(page)).toBe("Of 5,000 Pod resources, 5 are degraded.");
  expect(await count()).toBe(5000);

  const timed = await stopwatchOn(page);
  const scrolls = [];
  for (let step = 1; step <= 20; step++) {
    scrolls.push(await timed(`scrollTo(0, document.documentElement.scrollHeight * ${step / 20})`));
    await eventually(async () => {
      expect(await page.evaluate("document.elementFromPoint(600, 400).closest('tr').ariaRowIndex")).not.toBeNull();
    });
    expect((await names()).length).toBeLessThanOrEqual(200);
    expect(await page.locator("*").count()).toBeLessThan(3000);
  }
  await page.getByRole("link", { name: "pod-4999" }).waitFor();
  await page.evaluate("scrollTo(0, 0)");

  const filters = [];
  const expected = {
    p: 5000,
    pod: 5000,
    "pod-1": 1000,
    "pod-12": 100,
    "pod-123": 10,
    "pod-1234": 1,
    "TEAM-3 pod-00": 10,
    "": 5000,
  };
  for (const [text, matching] of Object.entries(expected)) {
    filters.push(await timed(searchFor(text)));
    expect(await count(), text).toBe(matching);
  }
  await page.getByLabel("Health").selectOption("Not healthy");
  await page.getByLabel("Namespace").selectOption("team-7");
  await page.reload();
  expect(await names()).toEqual(broken);
  await page.getByLabel("Namespace").selectOption("team-6");
  await page.getByText("No resource matches").waitFor();

  const figures = (times) =>
    `median ${Math.round(times.toSorted((a, b) => a - b)[times.length / 2])} ms, worst ${Math.round(Math.max(...times))} ms`;
  await annotate(`Filtering: ${figures(filters)}. Scrolling: ${figures(scrolls)}.`);
});

test("a cluster of over 10,000 objects loads its pods once a namespace narrows them", async () => {
  clusters[4].apply(
    teamPods(),
    Array.from({ length: 5000 }, (_, index) => makePod(numbered(index), { namespace: "batch", node: "a" })),
    makeNamespace("team-7"),
    makeWorkload("web", { namespace: "team-7", replicas: 0 }),
  );
  await eventually(async () => {
    await lamp.refresh("huge");
    const { coverage } = await lamp.get("/api/clusters/huge");
    expect(coverage.find(({ kind }) => kind === "Pod").count).toBe(10_000);
  });
  const page = await open("/ops/resources?cluster=huge");
  await page.getByText("This cluster is large.").waitFor();
  expect((await rowsOf(page, "Resources")).join()).not.toContain("pod-");
  await page.getByLabel("Namespace").selectOption("team-7");
  await page.getByLabel("Health").selectOption("Degraded");
  await page.getByRole("link", { name: "pod-4007" }).waitFor();
  expect(await rowsOf(page, "Resources")).toHaveLength(5);
});

test("pods that may not be read are unobserved, with the reason, and never zero", async () => {
  const page = await open("/ops/cluster?name=blind");
  const cpu = page.locator(".ledger-line").first();
  expect(await cpu.innerText()).toMatch(/4 cores\s+Requested\s+Not observed: Fleetlamp's role may not read pods/);
  expect(await cpu.innerText()).not.toMatch(/%|Unrequested/);
  expect(await answerOf(page)).toBe("Requests were not observed.");
  expect(await faultsOf(page)).toEqual([]);

  await page.getByRole("link", { name: "Pending pods" }).click();
  await page.getByText("Whether any pod is pending is not known.").waitFor();
  await page.getByRole("link", { name: "Resilience" }).click();
  await page.getByText("Access denied").waitFor();
  await page.goto("/ops/resources?cluster=blind");
  await page.getByText("The cluster refuses to list pods").waitFor();
  await page.goto("/ops/fit");
  await page.getByRole("button", { name: "Try an example" }).click();
  expect(await page.locator(".unanswered", { hasText: "blind" }).innerText()).toMatch(/^blind Not observed: .*pods/);
});

test("with a pod unread, requests are at least so much and the room left is at most so much", async () => {
  const page = await open("/ops/cluster?name=blurred");
  expect(await page.locator(".ledger-line").first().innerText()).toMatch(
    /at least 50% requested.*Requested\s+at least 2 cores\s+Unrequested\s+at most 2 cores/s,
  );
  expect(await answerOf(page)).toBe("At least 50% of CPU and at least 25% of memory are requested.");
  await page.getByText("1 malformed object left out").first().waitFor();
  expect(await faultsOf(page)).toEqual([]);
});

test("a cluster that is lost keeps its last figures, under a warning", async () => {
  clusters[3].intercept((_, response) => void response.writeHead(503).end());
  await eventually(async () => {
    await lamp.request("POST", "/api/clusters/lost/refresh");
    expect((await lamp.get("/api/clusters/lost")).connection).toBe("unreachable");
  });
  const page = await open("/ops/cluster?name=lost");
  await page.getByRole("alert").getByText("lost cannot be reached.").waitFor();
  expect(await page.locator(".ledger-line").first().innerText()).toContain("50% requested");
  expect(await faultsOf(page)).toEqual([]);
});

test("a test message shows a receiver to be failing", async () => {
  const page = await open("/ops/deployments?view=notifications", ADMIN_TOKEN);
  await page.getByRole("button", { name: "Send a test" }).click();
  await page.getByRole("button", { name: "Send", exact: true }).click();
  await page.getByText("Failing", { exact: true }).waitFor();
  expect(await answerOf(page)).toMatch(/^1 of 1 receiver is failing/);
  expect(await faultsOf(page)).toEqual([]);
});

test.each([
  ["/ops/cluster?name=unread", "unread has not been read yet."],
  ["/ops/paralus", "Paralus is not configured."],
  ["/ops/deployments", "No deployment in the last 7 days matches."],
  ["/ops/deployments?view=metrics", "No deployment finished in the last 30 days."],
  ["/ops/deployments?view=webhooks", "No webhook is configured."],
  ["/ops/resources?cluster=blurred&view=sync", "There are none."],
])("%s says that it is empty", async (path, answer) => {
  const page = await open(path);
  await page.getByText(answer).waitFor();
  expect(await faultsOf(page)).toEqual([]);
});
