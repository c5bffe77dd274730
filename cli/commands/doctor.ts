import { Option } from "@commander-js/extra-typings";
import pLimit from "p-limit";
import { type ClusterConfig, hasDirectAccess } from "../../shared/config/config.ts";
import { plural } from "../../shared/lib/text.ts";
import { command, FLAGS } from "../command.ts";
import { checkAgent } from "../doctor/agent.ts";
import { checkCluster } from "../doctor/cluster.ts";
import { type Diagnosis, fault, formatSection, isFault, note } from "../doctor/diagnosis.ts";
import { checkEmail } from "../doctor/email.ts";
import { checkFileAlone } from "../doctor/offline.ts";
import { checkOwnAddress } from "../doctor/own-address.ts";
import { checkParalus } from "../doctor/paralus.ts";
import { describePage, previewStatus } from "../doctor/preview.ts";
import { checkSignIn } from "../doctor/sign-in.ts";
import { checkComponent, checkUrl, type Reader } from "../doctor/targets.ts";
import { UserError } from "../errors.ts";
import { type LoadedFleet, loadFleet } from "../serve/fleet.ts";
import { variablesWith } from "../serve/secrets-file.ts";
import { withoutControls } from "../table.ts";

type Report = (section: string, diagnoses: Diagnosis[]) => void;

export const doctor = command("doctor", "Check the config, each connection and each permission.")
  .addOption(FLAGS.config())
  .addOption(FLAGS.kubeconfig())
  .addOption(new Option("--secrets <file>", "NAME=value lines that add to the environment.").conflicts("offline"))
  .option("--offline", "Check the file alone, with no secret, kubeconfig or network.")
  .option("--json", "Print the result as JSON.")
  .addHelpText("after", "\nExits 0 if it finds no fault, and otherwise 1.")
  .action(async ({ offline, json, ...args }) => {
    const checks: (Diagnosis & { section: string })[] = [];
    const report: Report = (section, diagnoses) => {
      checks.push(...diagnoses.map((diagnosis) => ({ section, ...diagnosis })));
      if (!json && diagnoses.length > 0) console.log(formatSection(section, diagnoses));
    };
    let page: string[] | undefined;
    try {
      if (offline) report("Config", await checkFileAlone(args.config));
      else page = await examine(await loadFleet(args, await variablesWith(args.secrets)), report);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const faults = error.message.split("\n").map((line) => fault("Config", line));
      report("Config", faults);
    }

    const faults = checks.filter(isFault).length;
    if (faults > 0) process.exitCode = 1;
    if (json) return console.log(JSON.stringify({ faults, checks, page }, undefined, 2));
    if (page)
      console.log(
        ["An anonymous visitor will see", ...page.map((line) => `  ${withoutControls(line)}`), ""].join("\n"),
      );
    console.log(faults === 0 ? "No faults found." : `${plural(faults, "fault")} found.`);
  });

/** Gives what a visitor will see. */
async function examine(fleet: LoadedFleet, report: Report): Promise<string[]> {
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
  const withAgents = config.clusters.filter(({ agent }) => agent).map(({ name }) => name);
  const targets = await limit.map(config.components, (component) => checkComponent(component, { readers, withAgents }));
  report("Targets", targets.flat());
  if (config.email) report("Email", await checkEmail(config.email, config.requestTimeout));
  if (config.signIn) report("Single sign-on", await checkSignIn(config.signIn, config.requestTimeout));
  if (config.url) report("Public address", [await checkOwnAddress(config.url, config.requestTimeout)]);
  return describePage(config, await previewStatus(fleet, [...readers.keys()]));
}

async function examineCluster(cluster: ClusterConfig, { config, kubeconfig }: LoadedFleet) {
  const unread = note("Connection", "It has no agent, url or context, so nothing is read from it.");
  const { diagnoses, reader } =
    hasDirectAccess(cluster) && !cluster.agent
      ? await checkCluster(cluster, config, kubeconfig)
      : { diagnoses: cluster.agent ? await checkAgent(cluster.name) : [unread], reader: undefined };
  return { diagnoses: cluster.probe ? [...diagnoses, await checkUrl("Probe", cluster.probe)] : diagnoses, reader };
}
