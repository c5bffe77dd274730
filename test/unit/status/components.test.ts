import { describe, expect, test } from "vitest";
import { makeDeployment, makeNode, makeWorkload } from "../../../cli/demo/objects.ts";
import { HOUR, iso, MINUTE } from "../../../shared/lib/time.ts";
import { summariseFleet } from "../../../shared/status/fleet.ts";
import { at, cluster, Fleet } from "../../support/fleet.ts";

const joining = (component, name = "web", more = {}) =>
  makeDeployment(name, { annotations: { "fleetlamp/component": component }, ...more });
const idsOf = (fleet) => fleet.view.report.components.map(({ id }) => id);

test("a manual component is operational and has uptime, while one that merely lacks targets is unknown", () => {
  const desk = (manual) => new Fleet({ clusters: [], components: [{ name: "Desk", manual }] }).evaluate();
  const { view } = desk(true).wait(MINUTE).evaluate();
  expect([view.report.status, view.uptime(1).components[0].uptime]).toEqual(["operational", 1]);
  expect(desk(false).components[0]).toMatchObject({
    status: "unknown",
    reason: expect.stringContaining("manual: true"),
  });
});

describe("discovery", () => {
  test("is off by default, and keeps to its namespaces and clusters", () => {
    const clusters = [cluster("prod"), cluster("lab", { labels: { env: "lab" } })];
    const found = (discovery) => idsOf(new Fleet({ discovery, clusters }).see([joining("Web")]));
    expect([false, true, { namespaces: ["shop"] }, { clusters: { env: "lab" } }].map(found)).toEqual([
      [],
      ["web"],
      [],
      [],
    ]);
  });

  test("makes one component of one name in several clusters, in any script", () => {
    const fleet = new Fleet({ discovery: true, clusters: [cluster("prod"), cluster("edge")] });
    fleet.see([joining("決済 API")]).see([joining("決済 api", "other", { available: 0 })], { name: "edge" });
    expect(fleet.view.report.components).toMatchObject([{ id: "決済-api", status: "partial_outage" }]);
  });

  test("does not count the ReplicaSet that inherits the annotation", () => {
    const objects = makeWorkload("web", { replicas: 0 }).map((object) => ({
      ...object,
      metadata: { ...object.metadata, annotations: { "fleetlamp/component": "Web" } },
    }));
    expect(objects.map(({ kind }) => kind)).toContain("ReplicaSet");
    expect(new Fleet({ discovery: true }).see(objects).components[0].targets).toHaveLength(1);
  });

  test("joins a configured component only if that allows it", () => {
    const statusWith = (discover) =>
      new Fleet({ discovery: true, components: [{ name: "Web", discover }] }).see([joining("web")]);
    expect([statusWith(true).status, statusWith(false).status]).toEqual(["operational", "unknown"]);
    expect(idsOf(statusWith(false))).toEqual(["web"]);
  });

  test("retires a deleted object after an hour", () => {
    const fleet = new Fleet({ discovery: true }).see([joining("Web")]).see([]);
    expect(fleet.wait(HOUR - 1).see([]).status).toBe("major_outage");
    expect(idsOf(fleet.wait(1).see([]))).toEqual([]);
  });

  test("stops publishing at once when turned off, even for a cluster that is unreachable", () => {
    const fleet = new Fleet({ discovery: true }).see([joining("Web")]);
    fleet.configure({ discovery: false });
    expect(idsOf(fleet.lose())).toEqual([]);
  });

  test("caps the length of names and their number", () => {
    const objects = Array.from({ length: 250 }, (_, index) => joining(`${index}\n${"x".repeat(500)}`, `web-${index}`));
    const { components } = new Fleet({ discovery: true }).see(objects).view.report;
    expect(components).toHaveLength(200);
    expect(components[0].name).toBe(`0 ${"x".repeat(78)}`);
  });
});

describe("a published cluster", () => {
  const published = () => new Fleet({ clusters: [cluster("prod", { publicName: "Europe" })] });
  const nodes = (count, options) =>
    Array.from({ length: count }, (_, index) =>
      makeNode(JSON.stringify([index, options]), { createdAt: at("00:00", "2027-01-01"), ...options }),
    );
  const young = (changedAfter) => (each) => {
    const createdAt = at("00:00") - 2 * MINUTE;
    const conditions = [{ type: "Ready", status: "False", lastTransitionTime: iso(createdAt + changedAfter) }];
    return {
      ...each,
      metadata: { ...each.metadata, creationTimestamp: iso(createdAt) },
      status: { ...each.status, conditions },
    };
  };

  test.each([
    ["half its nodes not ready", nodes(2, { ready: false }), "degraded_performance"],
    ["half its nodes being drained", nodes(2, { ready: false, cordoned: true }), "operational"],
    ["half its nodes joining", nodes(2, { ready: false }).map(young(0)), "operational"],
    ["half its nodes young, but once ready", nodes(2, { ready: false }).map(young(MINUTE)), "degraded_performance"],
  ])("with %s", (_, others, status) => {
    expect(published().see([...nodes(2), ...others]).status).toBe(status);
  });

  test("follows its probe when unreachable, and is unknown without one", () => {
    const statuses = [true, false, undefined].map((probeUp) => published().see(nodes(2)).lose({ probeUp }).status);
    expect(statuses).toEqual(["operational", "major_outage", "unknown"]);
  });
});

describe("Paralus", () => {
  function withParalus(publish) {
    const fleet = new Fleet({ paralus: { url: "https://console.example.com", apiKey: "k", apiSecret: "s", publish } });
    const listed = (name, connection) => ({ name, project: "default", connection });
    fleet.paralus = { asOf: fleet.now, clusters: [listed("prod", "unreachable"), listed("store", "connected")] };
    return fleet.see([makeNode("a")]);
  }
  const connections = (fleet) => summariseFleet(fleet.snapshot).map(({ name, connection }) => `${name} ${connection}`);

  test("publishes nothing unless told to", () => {
    expect(idsOf(withParalus(false))).toEqual([]);
  });

  test("is overruled by direct observation, and otherwise shown as reported", () => {
    const fleet = withParalus(true);
    expect(connections(fleet)).toEqual(["prod connected", "store connected"]);
    expect(fleet.view.report.components).toMatchObject([
      { id: "prod", status: "operational", asReported: undefined },
      { id: "store", status: "operational", asReported: true },
    ]);
  });

  test("going away changes nothing for clusters that are read directly", () => {
    const fleet = withParalus(true)
      .wait(HOUR)
      .see([makeNode("a")]);
    expect(connections(fleet)).toEqual(["prod connected", "store unknown"]);
    expect(fleet.components.map(({ status }) => status)).toEqual(["operational", "unknown"]);
  });
});
