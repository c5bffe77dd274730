import { MINUTE, SECOND } from "../../../../shared/lib/time.ts";
import { application, type CanaryOptions, canary, commit, type Sync } from "../../gitops-objects.ts";
import type { DemoFleet } from "../../scene.ts";
import { releaseTimes, type Sender, webhook } from "./sender.ts";

const NAME = "promotions";
const CYCLE = 6 * MINUTE;

/** A Rollout that Argo CD updates. Every fourth canary fails its analysis. */
export function canaries(fleet: DemoFleet): Sender {
  const postSync = webhook(fleet, "argo-canaries", "argocd", "prod-eu");
  const postRollout = webhook(fleet, "rollouts-eu", "rollouts", "prod-eu");
  const syncs: Sync[] = [];

  function begin(startedAt: number) {
    syncs.push({ revisions: [commit(NAME, startedAt)], startedAt, finishedAt: startedAt + 3 * SECOND });
    const manifest = application(`${NAME}-eu`, {
      syncs,
      destination: { name: "eks-eu-1", namespace: "shop" },
      resources: [{ group: "argoproj.io", kind: "Rollout", namespace: "shop", name: NAME }],
    });
    fleet.clusters.platform.api.apply(manifest);
    return [postSync(manifest), enter("progressing", startedAt + SECOND)];
  }

  function enter(state: CanaryOptions["state"], changedAt: number) {
    const manifest = canary(NAME, {
      namespace: "shop",
      application: `${NAME}-eu`,
      image: `registry.example.com/shop/${NAME}:1.${syncs.length}.0`,
      revision: syncs.length,
      state,
      startedAt: (syncs.at(-1)?.startedAt ?? changedAt) + SECOND,
      changedAt,
    });
    fleet.clusters["prod-eu"].api.apply(manifest);
    return postRollout(manifest);
  }

  const end = (at: number) => enter(syncs.length % 4 === 0 ? "aborted" : "healthy", at);

  return {
    past: releaseTimes(NAME, 0.45, fleet.startedAt).flatMap((time) => [...begin(time), end(time + 7 * MINUTE)]),
    tick({ cue, now }) {
      if (cue(0, CYCLE)) return begin(now - 3 * SECOND);
      if (cue(20 * SECOND, CYCLE)) return [enter("paused", now)];
      return cue(2 * MINUTE, CYCLE) ? [end(now)] : [];
    },
  };
}
