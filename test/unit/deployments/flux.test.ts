import { describe, expect, test } from "vitest";
import { fluxEvent, makeHelmRelease, makeKustomization } from "../../../cli/demo/gitops-objects.ts";
import { iso } from "../../../shared/lib/time.ts";
import { deploymentsOf, polled, sent, t } from "../../support/deployments.ts";

const outline = (...events) => deploymentsOf(...events).map(({ revisions, phase }) => `${revisions} ${phase}`);
const sender = (object) => (reason, revision, seconds, message?) =>
  sent("flux", fluxEvent(object, { reason, revision, at: t(seconds), message }), { cluster: "prod-eu" });

describe("a Kustomization", () => {
  const apps = (revision, seconds, failure?) =>
    makeKustomization("apps", { revision, reconciledAt: t(seconds), failure });
  const event = sender(apps("a", 0));
  const success = (revision, seconds) => event("ReconciliationSucceeded", revision, seconds);

  test("that succeeds at every interval has deployed once", () => {
    const events = [
      event("Progressing", "a", 0),
      success("a", 20),
      success("a", 620),
      polled("prod-eu", apps("a", 1220)),
    ];
    expect(deploymentsOf(events)).toMatchObject([{ phase: "succeeded", finishedAt: iso(t(20)), durationSeconds: 20 }]);
  });

  test("that returns to an earlier revision has deployed again", () => {
    const events = [success("a", 0), success("a", 1200), success("b", 600)];
    expect(outline(events)).toEqual(["a succeeded", "b succeeded", "a succeeded"]);
    expect(deploymentsOf(events)[2].rollback).toBe(true);
  });

  test("that keeps failing has failed once, until the same revision gets through", () => {
    const tries = [0, 60].flatMap((at) => [event("Progressing", "b", at), event("HealthCheckFailed", "b", at + 30)]);
    expect(deploymentsOf(tries, event("Progressing", "b", 120))).toMatchObject([
      { phase: "failed", finishedAt: iso(t(30)) },
    ]);
    expect(outline(tries, success("b", 130))).toEqual(["b succeeded"]);
  });

  test("that breaks after its revision was applied has no failed deployment", () => {
    expect(outline(success("a", 0), event("HealthCheckFailed", "a", 600))).toEqual(["a succeeded"]);
  });

  test("with three revisions in one second has each of them once", () => {
    const events = [success("z", 0), success("z", 9), event("Progressing", "m", 9), success("m", 9)];
    expect(outline(events, event("Progressing", "a", 9), success("a", 20)).sort()).toEqual(
      ["a", "m", "z"].map((revision) => `${revision} succeeded`),
    );
  });

  test("whose failure was only polled has the message", () => {
    const events = polled("prod-eu", apps("b", 5, { applied: "a", message: "timeout" }));
    expect(deploymentsOf(events)).toMatchObject([{ phase: "failed", revisions: ["b"], message: "timeout" }]);
  });

  test("has the revisions in its history filled in", () => {
    const object = apps("c", 90);
    object.status.history = [
      ["c", 90, "ReconciliationSucceeded"],
      ["b", 60, "BuildFailed"],
      ["a", 30, "ReconciliationSucceeded"],
    ].map(([revision, at, status]) => ({
      metadata: { revision },
      lastReconciled: iso(t(at)),
      lastReconciledStatus: status,
    }));
    expect(outline(success("a", 0), polled("prod-eu", object))).toEqual(["a succeeded", "b failed", "c succeeded"]);
  });

  test("is read from the documentation's prefixed key and the old form of a revision", () => {
    const hash = "f".repeat(40);
    const body = fluxEvent(apps("a", 0), { reason: "ReconciliationSucceeded", at: t(0) });
    body.metadata = { "kustomize.toolkit.fluxcd.io/revision": `main/${hash}`, cluster: "eks-eu-1" };
    expect(outline(sent("flux", body), success(`main@sha1:${hash}`, 600))).toEqual([`main@sha1:${hash} succeeded`]);
  });

  test("of one name in two clusters deploys in each, even through a webhook that names neither", () => {
    const [eu, us] = [apps("a", 0), apps("a", 0)];
    us.metadata.uid = "another";
    const events = [eu, us].map((object) =>
      sent("flux", fluxEvent(object, { reason: "Progressing", revision: "a", at: t(0) })),
    );
    expect(deploymentsOf(events)).toHaveLength(2);
    const placed = deploymentsOf(events, polled("prod-eu", eu), polled("prod-us", us));
    expect(placed.map(({ cluster }) => cluster).sort()).toEqual(["prod-eu", "prod-us"]);
  });

  test("cannot claim another cluster than its webhook's", () => {
    const body = fluxEvent(apps("a", 0), { reason: "Progressing", revision: "a", at: t(0) });
    body.metadata.cluster = "prod-us";
    expect(sent("flux", body, { cluster: "prod-eu" })).toMatchObject([{ cluster: "prod-eu" }]);
  });

  test("that waits, or fails before it has a revision, tells of no deployment, and nor does a source", () => {
    const source = sender({ ...apps("a", 0), kind: "GitRepository" });
    const events = [
      event("DependencyNotReady", "a", 0),
      event("ArtifactFailed", undefined, 0),
      source("NewArtifact", "a", 0),
    ];
    expect(events.flat()).toEqual([]);
  });

  test("without a time is refused", () => {
    expect(() => sent("flux", fluxEvent(apps("a", 0), { reason: "Progressing" }))).toThrow(/^timestamp: /);
  });
});

describe("a HelmRelease", () => {
  const release = (chartVersion, seconds, failed?) => ({ chartVersion, deployedAt: t(seconds), failed });
  const cache = (...releases) => makeHelmRelease("cache", { releases });
  const event = sender(cache());
  const about = (version, chart) => `Helm action for release flux-system/cache.v${version} with chart cache@${chart}`;
  const upgraded = (version, chart, seconds) => event("UpgradeSucceeded", chart, seconds, about(version, chart));

  test("deploys again when only its values change", () => {
    const webhooks = [upgraded(1, "1.0.0", 10), upgraded(2, "1.0.0", 110)];
    const status = polled("prod-eu", cache(release("1.0.0", 0), release("1.0.0", 100)));
    for (const events of [webhooks, status, [webhooks, status]]) {
      expect(outline(events)).toEqual(["1.0.0 succeeded", "1.0.0 succeeded"]);
    }
  });

  test.each(["1.0.0", "2.0.0"])(
    "that fails on %s and rolls back is told alike by webhooks, polling and both",
    (chart) => {
      const webhooks = [
        upgraded(1, "1.0.0", 10),
        event("UpgradeFailed", chart, 400, "Helm upgrade failed: context deadline exceeded"),
        event("RollbackSucceeded", "1.0.0", 420, about(1, "1.0.0")),
      ];
      const status = polled("prod-eu", cache(release("1.0.0", 0), release(chart, 100, true), release("1.0.0", 400)));
      for (const events of [webhooks, status, [...webhooks, status]]) {
        expect(outline(events)).toEqual(["1.0.0 succeeded", `${chart} failed`, "1.0.0 succeeded"]);
      }
    },
  );

  test("that fails its tests has failed, although Helm calls it deployed", () => {
    const events = [upgraded(1, "1.0.0", 10), event("TestFailed", "1.0.0", 30, about(1, "1.0.0"))];
    expect(outline(events)).toEqual(["1.0.0 failed"]);

    const object = cache(release("1.0.0", 0));
    object.status.conditions.push({ type: "TestSuccess", reason: "TestFailed", lastTransitionTime: iso(t(30)) });
    expect(outline(polled("prod-eu", object))).toEqual(["1.0.0 failed"]);
  });
});
