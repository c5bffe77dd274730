import { describe, expect, test } from "vitest";
import { eventOn, makeNodeClaim, makeNodePool } from "../../../cli/demo/capacity/karpenter-objects.ts";
import { makeNode } from "../../../cli/demo/objects.ts";
import { activityRecordsOf } from "../../../shared/capacity/activity/entries.ts";
import { activityList } from "../../../shared/capacity/activity/listing.ts";
import { precursorsIn } from "../../../shared/capacity/activity/precursors.ts";
import { ActivityResponse } from "../../../shared/capacity/model/activity.ts";
import { ActivityQuery } from "../../../shared/capacity/model/queries.ts";
import { iso, MINUTE } from "../../../shared/lib/time.ts";
import { NOW, poolNode, served } from "../../support/capacity.ts";
import { inventoryOf, recordOf } from "../../support/inventory.ts";

const pool = makeNodePool("general");
const createdAt = NOW - 10 * MINUTE;
const claim = (options = {}, name = "general-1") => makeNodeClaim(name, pool, { createdAt, ...options });
const ready = claim({ reached: "Ready", at: createdAt + MINUTE, node: "a" });
const failure = { reason: "InsufficientInstanceCapacity", message: "None left" };

/** The entries for one refresh that saw these `[before, after]` steps, and left `present` behind. */
function watch(steps, present = [], continuity = "watched") {
  const of = (kind) =>
    steps
      .filter(([before, after]) => (after ?? before).kind === kind.kind)
      .map(([before, after]) => ({ before: before && recordOf(kind, before), after: after && recordOf(kind, after) }));
  return activityRecordsOf(inventoryOf([pool, ...present]), { of, continuity: () => continuity }, NOW);
}
const life = (...states) => [undefined, ...states].slice(0, -1).map((before, index) => [before, states[index]]);
const numbered = (entries) => entries.map((entry, index) => ({ ...entry, sequence: index + 1 }));

function list(entries, query = {}, log = {}) {
  const whole = { epoch: "0123456789abcdef", startedAt: createdAt, gaps: [], entries: numbered(entries), ...log };
  const reading = { cluster: "prod", inventory: inventoryOf([pool]), at: NOW };
  return served(ActivityResponse, activityList(reading, whole, ActivityQuery.parse(query)));
}
const outline = (entries, query?) =>
  list(entries, query).items.map((item) => `${item.type}/${item.state}/${item.primaryReasonCode}`);

describe("a claim's life", () => {
  test("is one episode from creation to readiness and one for its removal, even within one refresh", () => {
    const [removal, provision] = list(watch(life(claim(), claim({ reached: "Launched" }), ready, undefined))).items;
    expect(removal).toMatchObject({ type: "termination", state: "completed", primaryReasonCode: "nodeclaim_deleted" });
    expect(provision).toMatchObject({
      id: expect.stringMatching(/^capacity-[0-9a-f]{24}$/),
      summary: "NodeClaim general-1 became ready",
      state: "completed",
      startedAt: iso(createdAt),
      durationSeconds: 60,
      pool: { ref: { name: "general" }, uid: pool.metadata.uid },
      node: { ref: { name: "a" } },
      evidence: [{ reasonCode: "nodeclaim_created", source: "resource_change" }, { reasonCode: "nodeclaim_ready" }],
    });
  });

  test("keeps its id as it goes on", () => {
    const [open] = list(watch(life(claim()))).items;
    expect(open).not.toHaveProperty("endedAt");
    expect(list(watch(life(claim(), ready))).items[0].id).toBe(open.id);
  });

  test.each([
    [undefined, "launch_failure/failed/launch_failed"],
    ["Launched", "registration_failure/failed/registration_failed"],
    ["Registered", "initialization_failure/failed/initialization_failed"],
    ["Initialized", "provision/failed/nodeclaim_not_ready"],
  ])("a failure after %s is %s, and deletion does not hide it", (reached, expected) => {
    expect(outline(watch(life(claim(), claim({ reached, failure }), undefined)))[1]).toBe(expected);
  });

  test("success replaces a failure, and never the reverse", () => {
    const later = claim({ failure, at: createdAt + 2 * MINUTE });
    expect(outline(watch(life(claim({ failure }), ready)))).toEqual(["provision/completed/nodeclaim_ready"]);
    expect(outline(watch(life(ready, later)))).toEqual(["provision/completed/nodeclaim_ready"]);
  });

  test("a deletion before it is ready asserts no cause, unless an event gives one, however late", () => {
    const abandoned = watch(life(claim(), undefined));
    expect(outline(abandoned)[1]).toBe("provision/ended/nodeclaim_deleted_cause_unknown");
    const event = watch(life(eventOn(claim(), "InsufficientCapacityError", { at: createdAt })));
    expect(outline([...abandoned, ...event], { pool: "general" })[0]).toBe(
      "launch_failure/failed/insufficient_capacity",
    );
  });

  test.each(["Launched", "Registered", "Initialized"])("does not stay open once it is deleted at %s", (reached) => {
    expect(list(watch(life(claim({ reached }), undefined)), { type: "provision" }).items[0].state).toBe("ended");
  });

  test("is reconstructed from conditions on the first read", () => {
    expect(list(watch([], [ready], "initial")).items).toMatchObject([
      { state: "completed", durationSeconds: 60, evidence: [{ source: "condition" }, { source: "condition" }] },
    ]);
  });

  test("a claim that was replaced under its name between two lists is two claims", () => {
    const successor = claim();
    successor.metadata.uid = "another";
    expect(outline(watch([[ready, successor]], [], "relisted")).sort()).toEqual([
      "provision/open/nodeclaim_created",
      "termination/completed/nodeclaim_deleted",
    ]);
  });

  test("long evidence keeps the first and the latest 19", () => {
    const retries = Array.from({ length: 30 }, (_, index) =>
      eventOn(claim(), "LaunchFailed", { at: NOW, count: index + 1, message: `try ${index + 1}` }),
    );
    const [{ evidence, evidenceMeta }] = list(watch([...life(claim()), ...life(...retries)])).items;
    expect([evidence[0].reasonCode, evidence[1].rawMessage, evidence[19].rawMessage]).toEqual([
      "nodeclaim_created",
      "try 12",
      "try 30",
    ]);
    expect(evidenceMeta).toEqual({ total: 31, returned: 20, truncated: true });
  });
});

test.each([
  ["DisruptionBlocked", "", ["disruption/blocked/disruption_blocked"]],
  ["NodeNotInitialized", "", []],
  ["Initialized", "Status: Unknown -> True", ["provision/completed/nodeclaim_ready"]],
  ["Ready", "Status: True -> Unknown", []],
  ["SpotRebalanceRecommendation", "", ["interruption/observed/rebalance_recommendation"]],
  ["FailedDraining", "", ["termination/failed/draining_failed"]],
  ["NoCompatibleInstanceTypes", "", ["provision/blocked/no_compatible_instance_types"]],
  ["Novel", "could not launch: error 5", ["launch_failure/failed/launch_failed"]],
  ["Drifted", "", ["disruption/observed/disruption"]],
  ["constructor", "", []],
])("the event %s %j gives %j", (reason, message, expected) => {
  expect(outline(watch(life(eventOn(claim(), reason, { message }))))).toEqual(expected);
});

test("a guess from an event's wording is marked as one", () => {
  const [{ evidence }] = list(watch(life(eventOn(claim(), "Drifted")))).items;
  expect(evidence).toMatchObject([{ relationship: "correlated", confidence: "low", rawReason: "Drifted" }]);
});

test("only Karpenter's nodes are logged", () => {
  const nodes = [poolNode("a", "general"), makeNode("b")];
  const steps = nodes.flatMap((each) => [[each, undefined], ...life(eventOn(each, "SpotInterrupted"))]);
  expect(list(watch(steps)).items.map((item) => [item.type, item.node.ref.name])).toEqual([
    ["termination", "a"],
    ["interruption", "a"],
  ]);
});

test("a change of a pool's spec names what changed, and one of its status is nothing", () => {
  const raised = makeNodePool("general", { limits: { cpu: "8" } });
  raised.metadata.generation = 2;
  expect(list(watch([[pool, raised]])).items).toMatchObject([
    { type: "config_change", evidence: [{ rawMessage: "Changed: limits" }] },
  ]);
  expect(watch([[pool, makeNodePool("general", { provisioned: { cpu: "8" } })]])).toEqual([]);
});

test("before an incident, only what could have cost capacity is worth a mention", () => {
  const event = (reason, at) => life(eventOn(ready, reason, { at, count: at }));
  const steps = [
    ...life(ready),
    ...event("DisruptionBlocked", NOW),
    ...event("SpotInterrupted", 1),
    ...event("SpotInterrupted", NOW),
  ];
  expect(precursorsIn(numbered(watch(steps)), { start: createdAt, end: NOW }, "prod")).toMatchObject([
    { type: "capacity", cluster: "prod", at: iso(NOW), summary: "NodeClaim general-1 got an interruption notice" },
  ]);
});

describe("the list", () => {
  // One deletion ends a provision and is a termination too: two episodes from a single change.
  const entries = ["a", "b", "c"].flatMap((name) => watch(life(claim({}, name), undefined)));
  const cursor = list(entries, { limit: "3" }).page.nextCursor;

  test("loses no episode at a page boundary", () => {
    const ids = [];
    let page = { hasMore: true, nextCursor: undefined };
    while (page.hasMore) {
      const answer = list(entries, { limit: "1", cursor: page.nextCursor });
      expect("aggregate" in answer).toBe(ids.length === 0);
      ids.push(answer.items[0].id);
      page = answer.page;
    }
    expect(ids).toEqual(list(entries).items.map(({ id }) => id));
    expect(new Set(ids).size).toBe(6);
  });

  test("the aggregate honours every filter but `type`", () => {
    expect(list(entries, { claim: "b", type: "termination" })).toMatchObject({
      items: [{ type: "termination", claim: { ref: { name: "b" } } }],
      aggregate: { total: 2, byType: { provision: { total: 1, byState: { ended: 1 } } } },
    });
    expect(list(entries, { since: iso(NOW + 1) }).aggregate).toEqual({ total: 0, byType: {} });
  });

  test.each([
    [{ epoch: "fedcba9876543210" }, "epoch_changed", "timeline_epoch_changed"],
    [{ entries: numbered(entries).slice(6) }, "evicted", "timeline_cursor_evicted"],
  ])("a cursor that the log has left behind gives a gap (%#)", (log, cursorStatus, reason) => {
    const gap = { reason, previousCursor: cursor };
    expect(list(entries, { cursor }, log)).toMatchObject({
      items: [],
      cursorStatus,
      cursorGap: gap,
      observation: { gaps: [gap] },
    });
  });

  test("a cursor of other filters is refused", () => {
    expect(() => list(entries, { cursor, pool: "general" })).toThrow(
      expect.objectContaining({ code: "capacity_cursor_invalid" }),
    );
  });

  test.each([{ workload: "web" }, { since: "yesterday" }, { type: "other" }, { pool: ["a", "b"] }])(
    "the query %j is refused",
    (query) => {
      expect(ActivityQuery.safeParse(query).success).toBe(false);
    },
  );
});
