import { type Config, resolveConfig, type Variables } from "../../shared/config/config.ts";
import { messageOf } from "../../shared/lib/errors.ts";
import { kubeBridge } from "../bridge.ts";
import { DEFAULT_CONFIG, findConfigFile, resolveFile, variablesFor } from "../config-file.ts";
import { UserError } from "../errors.ts";
import { findContext } from "../kube/context.ts";
import { Kubeconfig, kubeconfigPaths, loadKubeconfig } from "../kube/kubeconfig.ts";
import { clusterNameFor } from "../starter-config.ts";
import { privateCaContexts } from "./private-ca.ts";

export type LoadedFleet = Awaited<ReturnType<typeof loadFleet>>;

/** The real fleet that `serve` and `doctor` work on: the config file's, or else the kubeconfig's current context. */
export async function loadFleet(flags: { config?: string; kubeconfig?: string }, variables: Variables) {
  const file = await findConfigFile(flags.config);
  if (!file) return currentContextFleet(flags.kubeconfig, variables);

  const config = resolveFile(file, variables);
  const loaded = config.clusters.some(({ context }) => context) ? [await loadKubeconfig(flags.kubeconfig)] : [];
  const kubeconfig = new Kubeconfig([...(await privateCaContexts(config, file)), ...loaded]);
  const faults = config.clusters.flatMap(({ context }, index) => {
    const problem = context && contextProblem(kubeconfig, context);
    return problem ? [{ path: ["clusters", index, "context"], message: `cannot be used. ${problem}` }] : [];
  });
  return {
    ...fleetOf(file.value, config, kubeconfig, variables),
    configFile: file.path,
    /** Which clusters cannot be read, and why. The others are served all the same. */
    unusable: faults.length > 0 ? file.error(faults).message : undefined,
  };
}

async function currentContextFleet(flag: string | undefined, variables: Variables) {
  if (kubeconfigPaths(flag).length === 0) {
    throw new UserError(
      `There is no ${DEFAULT_CONFIG} here, and no kubeconfig. Give --config or --kubeconfig, or try "fleetlamp demo".`,
    );
  }
  const kubeconfig = await loadKubeconfig(flag);
  const context = kubeconfig.getCurrentContext();
  if (!context)
    throw new UserError('The kubeconfig has no current context. Choose one with kubectl, or run "fleetlamp init".');
  const problem = contextProblem(kubeconfig, context);
  if (problem) throw new UserError(problem);

  console.error(
    `There is no ${DEFAULT_CONFIG}, so this reads the context "${context}" and publishes what is annotated fleetlamp/component.\n`,
  );
  const raw = { discovery: true, clusters: [{ name: clusterNameFor(context), context }] };
  return {
    ...fleetOf(raw, resolveConfig(raw, variables), kubeconfig, variables),
    configFile: undefined,
    unusable: undefined,
  };
}

function contextProblem(kubeconfig: Kubeconfig, context: string): string | undefined {
  try {
    findContext(kubeconfig, context);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

const fleetOf = (raw: unknown, config: Config, kubeconfig: Kubeconfig, variables: Variables) => ({
  raw,
  config,
  kubeconfig,
  variables: variablesFor(raw, variables),
  bridge: kubeBridge(kubeconfig, config.resources),
});
