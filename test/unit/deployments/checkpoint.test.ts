import fc from "fast-check";
import { expect, test } from "vitest";
import { canResume, foldFrom } from "../../../shared/deployments/checkpoint.ts";
import { fold } from "../../../shared/deployments/fold.ts";
import { HOUR } from "../../../shared/lib/time.ts";
import { t, toEnd } from "../../support/deployments.ts";

/** Mostly each event follows the last. Now and then one is late, names an old run, or states a start from long ago. */
const rarely = (unusual, usual) => fc.oneof({ arbitrary: unusual, weight: 1 }, { arbitrary: usual, weight: 120 });
const step = fc.record({
  gap: fc.constantFrom(0, 1000, 1000, 2 * HOUR),
  late: rarely(fc.constant(30 * HOUR), fc.constant(0)),
  run: rarely(fc.constant(-25), fc.constantFrom(0, 0, 0, -1)),
  isNewRun: fc.boolean(),
  started: rarely(fc.constant(40 * HOUR), fc.constantFrom(undefined, 500)),
  phase: fc.constantFrom("running", "succeeded", "succeeded", "failed", "aborted"),
  revision: fc.constantFrom("a", "b", "c", "d", "e", "f", "g", "h"),
  cluster: rarely(fc.constant("us"), fc.constantFrom("eu", "eu", undefined)),
  uid: rarely(fc.constant("other"), fc.constant("first")),
  helm: fc.constantFrom(undefined, { action: "release" }, { action: "rollback" }, { action: "release", version: 2 }),
});

function eventsOf(source, steps) {
  let [now, run] = [t(0), 0];
  return steps.map((each) => {
    now += each.gap;
    run += Number(each.isNewRun);
    const at = now - each.late;
    return {
      source,
      ref: { group: "", kind: "Thing", name: "shop" },
      cluster: each.cluster,
      uid: source === "generic" ? undefined : each.uid,
      operation: source === "flux" ? undefined : String(run + each.run),
      helm: source === "flux" ? each.helm : undefined,
      phase: each.phase,
      revisions: [each.revision],
      at,
      startedAt: each.started && at - each.started,
    };
  });
}

test.each(["generic", "argocd", "rollouts", "flux"])(
  "folding %s events from checkpoints equals folding them all",
  (source) => {
    let resumed = 0;
    const holds = (steps) => {
      const events = eventsOf(source, steps);
      let checkpoint;
      let records = [];
      for (let count = 40, before = 0; count <= events.length; before = count, count += 3) {
        const known = events.slice(0, count);
        if (known.slice(before).some(({ at }) => at < checkpoint?.cut)) checkpoint = undefined;
        const recent = known.filter(({ at }) => at >= checkpoint?.cut);
        let folded = checkpoint && canResume(checkpoint, recent) ? toEnd(foldFrom(checkpoint, recent)) : undefined;
        if (folded) resumed++;
        else [checkpoint, folded] = [undefined, toEnd(foldFrom(undefined, known))];

        const older = records.filter(({ startedAt }) => startedAt < checkpoint?.cut);
        records = [...new Map([...older, ...folded.records].map((record) => [record.id, record])).values()];
        const texts = (list) => list.map((record) => JSON.stringify(record)).sort();
        expect(texts(records)).toEqual(texts(fold(known)));
        checkpoint = folded.next ? JSON.parse(JSON.stringify(folded.next)) : checkpoint;
      }
    };
    fc.assert(fc.property(fc.array(step, { minLength: 130, maxLength: 130 }), holds), {
      seed: 17,
      numRuns: 4,
      endOnFailure: true,
    });
    expect(resumed).toBeGreaterThan(10);
  },
);
