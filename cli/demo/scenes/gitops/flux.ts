import { DAY, MINUTE, SECOND } from "../../../../shared/lib/time.ts";
import { commit, fluxEvent, makeHelmRelease, makeKustomization } from "../../gitops-objects.ts";
import type { DemoFleet } from "../../scene.ts";
import { chance, releaseTimes, type Sender, webhook } from "./sender.ts";

const NAME = "data-platform";
const TIMEOUT = "health check failed after 5m0s: timeout waiting for: [Deployment/data/reporting status: 'InProgress']";

/** Flux runs the analytics cluster: a Kustomization that reports by webhook, and a HelmRelease that is only polled. */
export function fluxReleases(fleet: DemoFleet): Sender {
  const post = webhook(fleet, "flux-analytics", "flux", "analytics");
  const { api } = fleet.clusters.analytics;
  let revision = "";

  function report(reason: string, at: number, message?: string) {
    const manifest = makeKustomization(NAME, { revision, reconciledAt: at });
    if (reason === "ReconciliationSucceeded") api.apply(manifest);
    return post(fluxEvent(manifest, { reason, revision, at, message }));
  }

  function apply(at: number) {
    revision = `main@sha1:${commit(NAME, at)}`;
    return report("Progressing", at);
  }

  const release = (at: number) => [apply(at), report("ReconciliationSucceeded", at + 40 * SECOND)];
  const failure = (at: number) => [apply(at), report("HealthCheckFailed", at + 5 * MINUTE, TIMEOUT)];

  const daysAgo = (days: number) => fleet.startedAt - days * DAY;
  const releases = [
    { chartVersion: "31.2.0", deployedAt: daysAgo(26) },
    { chartVersion: "32.0.1", deployedAt: daysAgo(9), failed: true },
    { chartVersion: "31.2.0", deployedAt: daysAgo(9) + 5 * MINUTE },
    { chartVersion: "32.0.2", deployedAt: daysAgo(4) },
  ];
  api.apply(makeHelmRelease("kafka", { releases }));

  return {
    past: releaseTimes(NAME, 0.6, fleet.startedAt).flatMap((time) =>
      chance("fails", time) < 0.12 ? [...failure(time), ...release(time + 35 * MINUTE)] : release(time),
    ),
    tick({ cue, now }) {
      if (cue(45 * SECOND, 8 * MINUTE)) return [apply(now)];
      // Every interval ends in a success, whether or not anything changed.
      return cue(15 * SECOND, MINUTE) ? [report("ReconciliationSucceeded", now)] : [];
    },
  };
}
