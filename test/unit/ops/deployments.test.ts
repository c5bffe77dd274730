import { expect, test } from "vitest";
import { iso } from "../../../shared/lib/time.ts";
import { incidentsSince, timelineEntries } from "../../../site/ops/deployments/entries.ts";
import { timelineInWords } from "../../../site/ops/deployments/words.ts";
import { shortRevision } from "../../../site/ops/parts/words.ts";

const began = (id, at, rest) => ({ id, startedAt: iso(at), outcome: "landed", ...rest });
const deployments = [
  began("canary", 4, { parentId: "sync" }),
  began("sync", 3),
  began("orphan", 1, { parentId: "gone", outcome: "failed" }),
];

test("a Rollout goes under its sync, or alone if that is not listed, with incidents in between", () => {
  expect(timelineEntries(deployments, [began("outage", 2)])).toMatchObject([
    { id: "sync", children: [{ id: "canary" }] },
    { incident: { id: "outage" } },
    { id: "orphan", children: [] },
  ]);
});

test("a sync and its Rollout count as one deployment", () => {
  expect(timelineInWords(deployments, 7, false)).toBe("2 deployments in the last 7 days: 1 landed and 1 failed.");
});

test("an incident that began before the period shows if it lasted into it", () => {
  const incidents = [
    began("open", 0),
    began("long", 0, { resolvedAt: iso(20) }),
    began("over", 0, { resolvedAt: iso(5) }),
  ];
  expect(incidentsSince(incidents, 10).map(({ id }) => id)).toEqual(["open", "long"]);
});

test.each([
  ["58627b5213a400e6051a13641624deda1110d886", "58627b5"],
  ["main@sha1:58627b5213a400e6051a13641624deda1110d886", "main@58627b5"],
  ["1.10.0+20270109", "1.10.0+20270109"],
])("the revision %s reads %s", (revision, text) => {
  expect(shortRevision(revision)).toBe(text);
});
