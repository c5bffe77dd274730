import fc from "fast-check";
import { expect, test } from "vitest";
import { incidentFromFormat1 } from "../../../shared/incidents/format-1.ts";
import { componentHistories } from "../../../shared/journal/history.ts";
import { HOUR, iso } from "../../../shared/lib/time.ts";
import { advanceComponent } from "../../../shared/status/component-state.ts";

const START = Date.parse("2027-03-10T12:00:00Z");
const step = fc.record({
  after: fc.constantFrom(0, 1, 60_000, 60_000, 60_000, 20 * 60_000, 13 * HOUR),
  status: fc.constantFrom("operational", "operational", "operational", "unknown", "major_outage"),
  incident: fc.constantFrom("none", "none", "none", "none", "open", "resolved", "deleted"),
});

function incidentAt(now, isOver) {
  const [startedAt, updatedAt] = [iso(now - 2 * HOUR), iso(now)];
  const status = isOver ? "resolved" : "investigating";
  const fields = { id: "one", title: "Errors", impact: "major", components: ["shop"], draft: false, origin: "manual" };
  const updates = [{ id: "1", status, body: "Seen.", at: isOver ? updatedAt : startedAt }];
  const resolvedAt = isOver ? updatedAt : undefined;
  return incidentFromFormat1({ ...fields, status, startedAt, resolvedAt, updatedAt, updates, pinned: [] });
}

test("a history that is kept between steps equals one that is worked out afresh", () => {
  const holds = (steps, monitoredSince) => {
    const config = { timeZone: "UTC", components: [{ id: "shop", monitoredSince }] };
    const [incidents, historyCache] = [new Map(), new Map()];
    let [now, finished, state] = [START, [], undefined];
    for (const { after, status, incident } of steps) {
      now += after;
      if (incident === "deleted") incidents.clear();
      else if (incident !== "none") incidents.set("one", incidentAt(now, incident === "resolved"));
      const next = advanceComponent(state, { observed: status, freshUntil: now + 300_000 }, now, {
        fail: 0,
        recover: 0,
      });
      state = next.state;
      const moment = { now, components: [{ id: "shop", state }], history: new Map([["shop", next.closed]]) };
      const stored = { config, incidents, spansOf: () => finished };
      expect(componentHistories({ ...stored, historyCache }, moment)("shop")).toEqual(
        componentHistories(stored, moment)("shop"),
      );
      if (next.closed.length > 0) finished = [...finished, ...next.closed];
    }
  };
  const steps = fc.array(step, { maxLength: 30, size: "max" });
  fc.assert(fc.property(steps, fc.constantFrom(undefined, "2025-01-01"), holds), { seed: 17, numRuns: 200 });
});
