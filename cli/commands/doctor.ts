import pLimit from "p-limit";
import { type ClusterConfig, hasDirectAccess } from "../../shared/config/config.ts";
import { command, FLAGS } from "../command.ts";
import { checkCluster } from "../doctor/cluster.ts";
import { type Diagnosis, fault, formatSection, isFault, note, singleLine } from "../doctor/diagnosis.ts";
import { checkParalus } from "../doctor/paralus.ts";
import { describePage, previewStatus } from "../doctor/preview.ts";
import { checkComponent, checkUrl, type Reader } from "../doctor/targets.ts";
import { UserError } from "../errors.ts";
import { type LoadedFleet, loadFleet } from "../serve/fleet.ts";

export const doctor = command("doctor", "Check the config, each connection and each permission.")
  .addOption(FLAGS.config())
  .addOption(FLAGS.kubeconfig())
  .action(async (args) => {
    let faults = 0;
    const report = (title: string, diagnoses: Diagnosis[]) => {
      faults += diagnoses.filter(isFault).length;
      if (diagnoses.length > 0) console.log(formatSection(title, diagnoses));
    };
    try {
      await examine(await loadFleet(args), report);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      report(
        "Config",
        error.message.split("\n").map((line) => fault("Config", line)),
      );
    }
    console.log(faults === 0 ? "No faults found." : `${faults} ${faults === 1 ? "fault" : "faults"} found.`);
    if (faults > 0) process.exitCode = 1;
  });

async function examine(fleet: LoadedFleet, report: (title: string, diagnoses: Diagnosis[]) => void): Promise<void> {
  const { config } = fleet;
  const limit = pLimit(8);
  const readers = new Map<string, Reader>();
  const pending = config.clusters.map((cluster) => ({
    name: cluster.name,
    result: limit(examineCluster, cluster, fleet),
  }));
  for (const { name, result } of pending) {
    const { diagnoses, reader } = await result;
    report(`Cluster ${name}`, diagnoses);
    if (reader) readers.set(name, reader);
  }
  if (config.paralus) report("Paralus", await checkParalus(config.paralus, config.requestTimeout));
  report("Targets", (await limit.map(config.components, (component) => checkComponent(component, readers))).flat());

  const page = describePage(config, await previewStatus(fleet, [...readers.keys()]));
  console.log(["An anonymous visitor will see", ...page.map((line) => `  ${singleLine(line)}`), ""].join("\n"));
}

async function examineCluster(cluster: ClusterConfig, { config, kubeconfig }: LoadedFleet) {
  const unread = note("Connection", "It has no url or context, so nothing is read from it.");
  const { diagnoses, reader } = hasDirectAccess(cluster)
    ? await checkCluster(cluster, config, kubeconfig)
    : { diagnoses: [unread], reader: undefined };
  return { diagnoses: cluster.probe ? [...diagnoses, await checkUrl("Probe", cluster.probe)] : diagnoses, reader };
}
