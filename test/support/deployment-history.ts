import fc from "fast-check";
import { application, canary, fluxEvent, makeKustomization } from "../../cli/demo/gitops-objects.ts";
import { iso } from "../../shared/lib/time.ts";
import { t } from "./deployments.ts";

const step = fc.record({
  name: fc.constantFrom("shop", "blog"),
  revision: fc.constantFrom("a", "b", "c"),
  // Few distinct times, so that ties are common, and far enough apart that some Rollouts have no parent.
  start: fc.constantFrom(0, 1, 2, 30, 60, 3000, 3700, 7300, 90_000),
  took: fc.constantFrom(0, 1, 30),
  outcome: fc.nat(3),
  number: fc.nat(3),
  placed: fc.boolean(),
});

const BODIES = {
  argocd({ name, revision, start, took, outcome, placed }) {
    const phase = ["Running", "Succeeded", "Failed", "Succeeded"][outcome];
    const sync = { revisions: [revision], startedAt: t(start), finishedAt: t(start + took), phase };
    return application(name, { syncs: [sync], destination: placed ? { name: "eks-eu-1" } : undefined });
  },
  rollouts({ name, number, start, took, outcome }) {
    const state = ["progressing", "paused", "healthy", "aborted"][outcome];
    return canary(name, {
      revision: number,
      state,
      startedAt: t(start),
      changedAt: t(start + took),
      application: name,
    });
  },
  flux({ name, revision, start, took, outcome, number, placed }) {
    const isHelm = name === "blog";
    const reasons = isHelm
      ? ["UpgradeSucceeded", "UpgradeFailed", "RollbackSucceeded", "TestFailed"]
      : ["Progressing", "ReconciliationSucceeded", "HealthCheckFailed", "ReconciliationSucceeded"];
    const object = { ...makeKustomization(name, {}), kind: isHelm ? "HelmRelease" : "Kustomization" };
    const message = number > 0 ? `release ${name}.v${number} with chart ${name}` : "no release";
    const event = fluxEvent(object, { reason: reasons[outcome], revision, at: t(start + took), message });
    return { ...event, metadata: { revision, cluster: placed ? "prod-eu" : undefined } };
  },
  generic({ name, revision, start, took, outcome, number, placed }) {
    const phase = ["running", "paused", "succeeded", "failed"][outcome];
    return { id: number, application: name, revision, phase, at: iso(t(start + took)), cluster: placed ? "hub" : "" };
  },
};

/** Webhook bodies from all four senders, as `{ type, body }`. Many contradict one another. */
export const webhookBodies = (size) =>
  fc.array(
    fc
      .tuple(fc.constantFrom(...Object.keys(BODIES)), step)
      .map(([type, fields]) => ({ type, body: BODIES[type](fields) })),
    { minLength: 1, maxLength: size, size: "max" },
  );

/** The same items in any order, each of them one to three times. */
export const redelivered = (items) =>
  fc.array(fc.integer({ min: 1, max: 3 }), { minLength: items.length, maxLength: items.length }).chain((counts) => {
    const repeated = items.flatMap((item, index) => Array(counts[index]).fill(item));
    return fc.shuffledSubarray(repeated, { minLength: repeated.length });
  });
