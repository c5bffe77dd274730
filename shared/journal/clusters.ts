import type { Config } from "../config/config.ts";
import type { ResourceRef } from "../kubernetes/object.ts";
import { unique } from "../lib/collections.ts";
import type { Evaluation } from "./state.ts";

/** The published clusters that a maintenance window covers now. */
export const clustersInMaintenance = ({ components }: Evaluation): Set<string | undefined> =>
  new Set(
    components
      .filter(({ origin, state }) => origin === "cluster" && state.mask?.by === "maintenance")
      .map(({ targets }) => targets[0]?.cluster),
  );

/**
 * The ids of the components that have a target in the cluster, for routing a message about it. `scope` narrows them to
 * a namespace or to one workload. A node or a pool has no namespace, and so concerns all of them.
 */
export function componentsIn(
  cluster: string,
  config: Config,
  { components }: Evaluation,
  scope: Partial<ResourceRef> = {},
): string[] {
  const { namespace, kind, name } = scope;
  const isInScope = (ref: ResourceRef | undefined) =>
    namespace === undefined ||
    (ref?.namespace === namespace && (name === undefined || (ref.kind === kind && ref.name === name)));
  // A target with `minUp` is judged as one result with no cluster, so only the config says where it runs.
  const configured = config.components.filter(({ targets }) =>
    targets.some((target) => "ref" in target && target.clusters.includes(cluster) && isInScope(target.ref)),
  );
  const observed = components.filter(({ targets }) =>
    targets.some((target) => target.cluster === cluster && isInScope(target.ref)),
  );
  return unique([...configured, ...observed].map(({ id }) => id));
}
