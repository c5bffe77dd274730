import type { Scene } from "../scene.ts";
import { argoSyncs } from "./gitops/argo.ts";
import { canaries } from "./gitops/canaries.ts";
import { fluxReleases } from "./gitops/flux.ts";
import { pipelineRuns } from "./gitops/pipeline.ts";
import type { Post, Sender } from "./gitops/sender.ts";

const AT_ONCE = 20;

/** Argo CD on a hub, a canary, Flux and a CI pipeline. Past and new deployments both arrive by webhook. */
export const gitops: Scene = (fleet) => {
  const senders: Sender[] = [argoSyncs, canaries, fluxReleases, pipelineRuns].map((sender) => sender(fleet));
  const deliver = async (posts: Post[], instance: Parameters<Post>[0]) => {
    while (posts.length > 0) await Promise.all(posts.splice(0, AT_ONCE).map((post) => post(instance)));
  };
  return {
    past: () => senders.flatMap(({ landings = [] }) => landings),
    start: (instance) =>
      deliver(
        senders.flatMap(({ past }) => past),
        instance,
      ),
    tick: (moment, instance) =>
      deliver(
        senders.flatMap((sender) => sender.tick(moment)),
        instance,
      ),
  };
};
