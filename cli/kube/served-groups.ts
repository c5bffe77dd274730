import { discover } from "../../shared/connections/discovery.ts";
import { fromFailure, fromResponse } from "../../shared/connections/kubernetes-errors.ts";
import { connectTo } from "../../shared/connections/source.ts";
import { nodeTransport } from "../doctor/transport.ts";
import { UserError } from "../errors.ts";
import { loadKubeconfig } from "./kubeconfig.ts";

/** The API groups of a context of the kubeconfig, by default the current one, which is where kubectl would apply. */
export async function servedGroups(
  flags: { kubeconfig?: string; context?: string },
  timeout: number,
): Promise<string[]> {
  const kubeconfig = await loadKubeconfig(flags.kubeconfig);
  const context = flags.context ?? kubeconfig.getCurrentContext();
  if (!context) throw new UserError("The kubeconfig has no current context. Name one with --context.");
  const api = connectTo({ type: "context", context }, nodeTransport(kubeconfig));
  try {
    const { groups } = await discover({
      async get(path, schema) {
        const response = await api.get(path, { signal: AbortSignal.timeout(timeout) });
        if (!response.ok) throw fromResponse(response, await response.text());
        return schema.parse(await response.json());
      },
    });
    return groups;
  } catch (error) {
    throw new UserError(`The context "${context}" did not list its API groups. ${fromFailure(error, timeout).message}`);
  }
}
