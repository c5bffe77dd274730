import * as z from "zod";
import { DomainError } from "../../../shared/lib/errors.ts";
import type { Env } from "../../env.ts";
import { collectorOf, journalOf } from "../../objects.ts";
import { hasCollector } from "../collectors.ts";

export const ClusterParams = z.object({ cluster: z.string().describe("The cluster's name.") });

/** The Collector of a cluster that is read directly. Any other name gets a 404, or a 503 that says how to connect it. */
export async function collectorFor(env: Env, name: string) {
  if (!hasCollector(env, name)) {
    await journalOf(env).status.cluster(name);
    const advice =
      "To read it, give it an agent, a url and a token, or a kubeconfig context, under `clusters` in fleetlamp.yaml.";
    throw new DomainError("no_direct_access", `Fleetlamp has no connection of its own to "${name}". ${advice}`);
  }
  // Wrapped, because awaiting a stub would ask it for a method called "then".
  return { collector: collectorOf(env, name) };
}
