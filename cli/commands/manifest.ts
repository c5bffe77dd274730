import { resolveConfig } from "../../shared/config/config.ts";
import { suggest } from "../../shared/config/suggest.ts";
import { messageOf } from "../../shared/lib/errors.ts";
import { command, FLAGS } from "../command.ts";
import { environment, findConfigFile, resolveFile, withStandInSecrets } from "../config-file.ts";
import { UserError } from "../errors.ts";
import { servedGroups } from "../kube/served-groups.ts";
import { agentManifest } from "../manifests/agent.ts";
import { argocdManifest } from "../manifests/argocd.ts";
import { fluxManifest } from "../manifests/flux.ts";
import { rbacManifest } from "../manifests/rbac.ts";
import { rolloutsManifest } from "../manifests/rollouts.ts";
import { tunnelManifest } from "../manifests/tunnel.ts";

const MANIFESTS = new Map(
  Object.entries({
    agent: agentManifest,
    rbac: rbacManifest,
    tunnel: tunnelManifest,
    argocd: argocdManifest,
    rollouts: rolloutsManifest,
    flux: fluxManifest,
  }),
);
const NAMES = [...MANIFESTS.keys()];

export const manifest = command("manifest", "Print YAML to apply to a cluster.")
  .argument("<name>", `One of ${NAMES.join(", ")}.`)
  .addOption(FLAGS.config())
  .option("--namespace <name>", "The namespace to install in.")
  .option("--token", "rbac: also create a token that does not expire.")
  .option("--served", "agent, rbac: leave out the API groups that the cluster does not serve. It asks the cluster.")
  .addOption(FLAGS.kubeconfig())
  .option("--context <name>", "With --served: the cluster to ask. (default: the kubeconfig's current context)")
  .option("--cluster <name>", "agent, rbac, tunnel: the cluster that it is for.")
  .option("--image <image>", "agent: the image to run, built from Fleetlamp's Dockerfile.")
  .option("--hostname <host>", "tunnel: its public name. (default: the host of the cluster's url)")
  .option("--webhook <name>", "argocd, rollouts, flux: the webhook to post to.")
  .option("--url <url>", "agent, argocd, rollouts, flux: where Fleetlamp is. (default: url in the config)")
  .action(async (name, args) => {
    const print = MANIFESTS.get(name);
    if (!print) throw new UserError(`There is no manifest "${name}". ${suggest(name, NAMES)}`);
    if (args.namespace && !/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(args.namespace)) {
      throw new UserError("--namespace must be a Kubernetes name: lower-case letters, digits and hyphens.");
    }
    if (args.hostname && !/^[a-z\d-]+(\.[a-z\d-]+)+$/i.test(args.hostname)) {
      throw new UserError("--hostname must be a DNS name alone, like k8s-eu.example.com.");
    }
    const file = await findConfigFile(args.config);
    const config = file ? resolveFile(file, withStandInSecrets(file)) : resolveConfig({}, environment);
    const groups = args.served ? await servedGroups(args, config.requestTimeout) : undefined;
    try {
      process.stdout.write(print(config, { ...args, groups, warn: console.error }));
    } catch (error) {
      throw new UserError(messageOf(error));
    }
  });
