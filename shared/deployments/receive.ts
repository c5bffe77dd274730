import * as z from "zod";
import { ApiError, badRequest, describeIssues } from "../api/errors.ts";
import { clusterAt } from "../config/aliases.ts";
import type { ClusterConfig, WebhookConfig } from "../config/config.ts";
import { type DeploymentEvent, type Report, toEvent } from "./event.ts";
import type { Source } from "./model.ts";
import { ArgoCdBody } from "./senders/argocd.ts";
import { FluxBody } from "./senders/flux.ts";
import { GenericBody } from "./senders/generic.ts";
import { RolloutsBody } from "./senders/rollouts.ts";

const BODIES = {
  argocd: z.compile(ArgoCdBody),
  rollouts: z.compile(RolloutsBody),
  flux: z.compile(FluxBody),
  generic: z.compile(GenericBody),
};

type Receiver = Pick<WebhookConfig, "cluster"> & { type: Source };

/** The events in a webhook's body. None is no fault: senders also tell of much that is not a deployment. */
export function eventsIn(
  body: unknown,
  webhook: Receiver,
  clusters: readonly ClusterConfig[],
  now: number,
): DeploymentEvent[] {
  const { data, error } = BODIES[webhook.type].safeParse(body);
  if (error) throw badRequest(`This is not a body for a webhook of type ${webhook.type}. ${describeIssues(error)}`);
  return data.map((report) => toEvent(report, clusterOf(report, webhook, clusters), now));
}

function clusterOf({ source, destination }: Report, { cluster: bound }: Receiver, clusters: readonly ClusterConfig[]) {
  const home = bound ?? (clusters.length === 1 ? clusters[0]?.name : undefined);
  const named = destination && clusterAt(destination, clusters, home);
  // Flux acts where it runs, and its `cluster` is only a label that someone put on an Alert.
  if (source === "flux") return home ?? named;
  if (bound !== undefined && named !== undefined && named !== bound) {
    const error = `This webhook writes only to the cluster "${bound}", and the event is about another one.`;
    throw new ApiError(403, "wrong_cluster", `${error} Send it to a webhook that has no cluster setting.`);
  }
  return destination ? (named ?? bound) : home;
}
