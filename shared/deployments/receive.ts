import { clusterAt } from "../config/aliases.ts";
import type { ClusterConfig, WebhookConfig } from "../config/config.ts";
import { DomainError, invalidRequest } from "../lib/errors.ts";
import { iso } from "../lib/time.ts";
import { type DeploymentEvent, isInFuture, isOversized, type Report, toEvent } from "./event.ts";
import { fold } from "./fold.ts";
import type { SenderType } from "./model.ts";
import { argocdWebhook } from "./senders/argocd.ts";
import { fluxWebhook } from "./senders/flux.ts";
import { genericWebhook } from "./senders/generic.ts";
import { rolloutsWebhook } from "./senders/rollouts.ts";

const READERS = { argocd: argocdWebhook, rollouts: rolloutsWebhook, flux: fluxWebhook, generic: genericWebhook };

type Receiver = Pick<WebhookConfig, "cluster"> & { type: SenderType };

/** The event in a webhook's body. There may be none, because senders also report things that are not deployments. */
export function eventIn(
  body: unknown,
  webhook: Receiver,
  clusters: readonly ClusterConfig[],
  now: number,
): DeploymentEvent | undefined {
  const [report] = READERS[webhook.type](body);
  if (report && isOversized(report))
    throw invalidRequest("The event's names, revisions and addresses exceed 64 KiB together.");
  if (report?.source === "generic") refuseFuture(report, now);
  return report && toEvent(report, clusterOf(report, webhook, clusters), now);
}

/** A script's author can mend its times, which are usually local ones marked as UTC. A controller's are corrected. */
function refuseFuture(report: Report, now: number): void {
  const field = (["at", "startedAt", "committedAt"] as const).find((each) => isInFuture(report[each], now));
  if (!field) return;
  const cause = `${field}: ${iso(report[field])} is in the future, as it is now ${iso(now)}.`;
  throw invalidRequest(`${cause} Check the sender's clock and time zone, or leave the field out.`);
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
  if (!destination) return home;
  if (bound === undefined || named === bound) return named;
  const given = destination.name ?? destination.server;
  const cause = `This webhook writes only to the cluster "${bound}", and the event is about "${given}".`;
  const remedy = named === undefined ? `If that is the same cluster, add it to its aliases. If not, send` : "Send";
  throw new DomainError("wrong_cluster", `${cause} ${remedy} it to a webhook that has no cluster setting.`);
}

/**
 * What a CI event does to the record, given the stored events that bear on it. An event without a time is put after
 * them, so that events which arrive within one millisecond keep their order.
 */
export function effectOf(event: DeploymentEvent, earlier: readonly DeploymentEvent[]) {
  const arrivals = earlier.flatMap(({ undated, at }) => (undated ? [at + 1] : []));
  const ordered = event.undated ? { ...event, at: Math.max(event.at, ...arrivals) } : event;
  const changes = earlier.length === 0 || JSON.stringify(fold(earlier)) !== JSON.stringify(fold([...earlier, ordered]));
  return { event: ordered, changes };
}
