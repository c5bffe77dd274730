import { clusterAt } from "../config/aliases.ts";
import type { ClusterConfig, WebhookConfig } from "../config/config.ts";
import { DomainError, invalidRequest } from "../lib/errors.ts";
import { type DeploymentEvent, isOversized, type Report, toEvent } from "./event.ts";
import type { DeploymentSource } from "./model.ts";
import { argocdWebhook } from "./senders/argocd.ts";
import { fluxWebhook } from "./senders/flux.ts";
import { genericWebhook } from "./senders/generic.ts";
import { rolloutsWebhook } from "./senders/rollouts.ts";

const READERS = { argocd: argocdWebhook, rollouts: rolloutsWebhook, flux: fluxWebhook, generic: genericWebhook };

type Receiver = Pick<WebhookConfig, "cluster"> & { type: DeploymentSource };

/** The event in a webhook's body. None is no fault: senders also tell of much that is not a deployment. */
export function eventIn(
  body: unknown,
  webhook: Receiver,
  clusters: readonly ClusterConfig[],
  now: number,
): DeploymentEvent | undefined {
  const [report] = READERS[webhook.type](body);
  if (report && isOversized(report))
    throw invalidRequest("The event's names, revisions and addresses exceed 64 KiB together.");
  return report && toEvent(report, clusterOf(report, webhook, clusters), now);
}

/** Where a webhook's sender runs, if the config says so. */
export const homeOf = ({ cluster }: Pick<Receiver, "cluster">, clusters: readonly ClusterConfig[]) =>
  cluster ?? (clusters.length === 1 ? clusters[0]?.name : undefined);

function clusterOf({ source, destination }: Report, webhook: Receiver, clusters: readonly ClusterConfig[]) {
  const bound = webhook.cluster;
  const home = homeOf(webhook, clusters);
  const named = destination && clusterAt(destination, clusters, home);
  // Flux acts where it runs, and its `cluster` is only a label that someone put on an Alert.
  if (source === "flux" && bound !== undefined) return bound;
  if (bound !== undefined && named !== undefined && named !== bound) {
    const error = `This webhook writes only to the cluster "${bound}", and the event is about another one.`;
    throw new DomainError("wrong_cluster", `${error} Send it to a webhook that has no cluster setting.`);
  }
  return destination ? (named ?? bound) : home;
}
