import * as z from "zod";
import { hasDirectAccess } from "../../../shared/config/config.ts";
import { DomainError } from "../../../shared/lib/errors.ts";
import { configOf, type Env } from "../../env.ts";
import { collectorOf, journalOf } from "../../objects.ts";

export const ClusterParams = z.object({ cluster: z.string().describe("The cluster's name.") });

/** The Collector of a cluster that is read directly. Any other name gets a 404, or a 503 that says how to connect it. */
export async function collectorFor(env: Env, name: string) {
  if (!configOf(env).clusters.some((cluster) => cluster.name === name && hasDirectAccess(cluster))) {
    await journalOf(env).status.cluster(name);
    const advice =
      "To read it, give it an agent, a url and a token, or a kubeconfig context, under `clusters` in fleetlamp.yaml.";
    throw new DomainError("no_direct_access", `Fleetlamp has no connection of its own to "${name}". ${advice}`);
  }
  // Wrapped, because awaiting a stub would ask it for a method called "then".
  return { collector: collectorOf(env, name) };
}
