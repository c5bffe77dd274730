import { suggest } from "../../shared/config/suggest.ts";
import type { KubeCluster, Kubeconfig, KubeUser } from "./kubeconfig.ts";
import { parseProxy } from "./proxy.ts";

/** A context's cluster and user. Throws if they cannot be used, with a message that names the field. */
export function findContext(kubeconfig: Kubeconfig, name: string): { cluster: KubeCluster; user: KubeUser } {
  const context = kubeconfig.contexts.find((each) => each.name === name);
  if (!context) {
    const names = kubeconfig.contexts.map((each) => each.name);
    throw new Error(`The kubeconfig has no context "${name}". ${suggest(name, names)}`);
  }
  const cluster = kubeconfig.clusters.find((each) => each.name === context.cluster);
  if (!cluster) throw new Error(`The context "${name}" names the cluster "${context.cluster}", which is not defined.`);
  const user = context.user ? kubeconfig.users.find((each) => each.name === context.user) : { name: "anonymous" };
  if (!user) throw new Error(`The context "${name}" names the user "${context.user}", which is not defined.`);

  if (!URL.canParse(cluster.server)) throw new Error(`The kubeconfig's cluster "${cluster.name}" has no valid server.`);
  if (cluster["proxy-url"]) parseProxy(cluster["proxy-url"], `The proxy-url of the cluster "${cluster.name}"`);
  const problem = problemOf(user);
  if (problem) throw new Error(`The kubeconfig's user "${user.name}" ${problem}`);
  return { cluster, user };
}

/** These left kubectl in version 1.26. */
const REPLACED_PROVIDERS = new Map(Object.entries({ gcp: "gke-gcloud-auth-plugin", azure: "kubelogin" }));

function problemOf(user: KubeUser): string | undefined {
  const { exec, "auth-provider": provider } = user;
  if (provider && provider.name !== "oidc") {
    const plugin = REPLACED_PROVIDERS.get(provider.name) ?? "an exec plugin";
    return `has the auth-provider "${provider.name}", which kubectl does not have either. Use ${plugin}.`;
  }
  if (exec && !exec.command) return "has an exec plugin with no command.";
  if (exec?.interactiveMode === "Always")
    return "has an exec plugin with interactiveMode: Always, and Fleetlamp has no terminal to give it.";
  const isImpersonating =
    user["as-uid"] || user["as-groups"]?.length || Object.keys(user["as-user-extra"] ?? {}).length;
  if (isImpersonating && !user.as) return "has as-uid, as-groups or as-user-extra, which need as.";
  if (
    (user["client-certificate"] ?? user["client-certificate-data"]) &&
    !(user["client-key"] ?? user["client-key-data"])
  )
    return "has a client-certificate, but no client-key.";
  return undefined;
}
