import { Secret, SecureBaseUrl } from "../../shared/config/values.ts";
import { runAgent } from "../agent/agent.ts";
import { clusterConnection, SERVICE_ACCOUNT_FOLDER } from "../agent/cluster.ts";
import { collectGarbageAsSent } from "../agent/memory.ts";
import { command, FLAGS, parseFlag } from "../command.ts";
import { UserError } from "../errors.ts";
import { stopSignal } from "../signals.ts";

export const agent = command("agent", "Dial out to Fleetlamp from a private cluster, and answer its reads.")
  .requiredOption("--url <url>", "Where Fleetlamp is.")
  .requiredOption("--cluster <name>", "The cluster's name in fleetlamp.yaml.")
  .option(
    "--group <name>",
    "Also pass lists of this API group, for a custom kind. May be repeated.",
    (group, groups: string[] = []) => [...groups, group],
  )
  .addOption(FLAGS.kubeconfig())
  .option("--context <name>", "A kubeconfig context. With neither flag, the pod's service account is used.")
  .option("--service-account <folder>", "Where the pod's token and ca.crt are.", SERVICE_ACCOUNT_FOLDER)
  .addHelpText("after", "\nFLEETLAMP_AGENT_SECRET must hold the cluster's agent secret.")
  .action(async (args) => {
    const url = parseFlag("--url", SecureBaseUrl, args.url);
    const given = process.env.FLEETLAMP_AGENT_SECRET;
    if (!given?.trim())
      throw new UserError("Set FLEETLAMP_AGENT_SECRET to the cluster's agent secret in fleetlamp.yaml.");
    const secret = parseFlag("FLEETLAMP_AGENT_SECRET", Secret, given);
    const cluster = await clusterConnection(args);
    const name = args.cluster.trim();
    const log = (line: object) => console.log(JSON.stringify({ ...line, cluster: name }));
    await runAgent(
      { url, name, secret, cluster, groups: args.group ?? [], log, onSend: collectGarbageAsSent() },
      stopSignal(),
    );
  });
