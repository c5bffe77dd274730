import { buffer } from "node:stream/consumers";
import type { ResourceRef } from "../../shared/kubernetes/object.ts";
import { unique } from "../../shared/lib/collections.ts";
import { plural } from "../../shared/lib/text.ts";
import { ClusterFit, FitReport } from "../../shared/planning/model.ts";
import { type ClusterScenario, ScenarioReport } from "../../shared/planning/scenarios/model.ts";
import { capInWords, LOST_CLUSTER_WORDS, SCENARIO_WORDS } from "../../shared/planning/scenarios/words.ts";
import { fitVerdictOf, UNMODELLED_WORDS } from "../../shared/planning/words.ts";
import { UserError } from "../errors.ts";
import { EXIT, exitWith, questionCommand } from "../exit-codes.ts";
import { callApi, type Instance, instanceAt, listAll } from "../instance.ts";
import { formatTable, paragraphs, withoutControls } from "../table.ts";
import { readBytes } from "../yaml-file.ts";

const EXIT_HELP = "\nExits 0 if it fits, 1 if it does not, 2 if neither is certain, and 3 if it could not be asked.";
const LARGEST_FILE = 2 * 1024 * 1024;

export const fitCommand = questionCommand("fit", "Find the clusters with room for a manifest.")
  .argument("<file>", "A manifest in YAML or JSON, or - for standard input.")
  .option("--cluster <name>", "Ask only this cluster. (default: all, and one with room is enough)")
  .option("--name <name>", "Chooses among several workloads: NAME or KIND/NAME.")
  .option("-n, --namespace <name>", "For a manifest that names none.")
  .option("--no-validate", "Only warn of fields that are not in Fleetlamp's copy of the Kubernetes schema.")
  .addHelpText("after", EXIT_HELP)
  .action((file, flags) =>
    exitWith(async () => {
      const { cluster, name, namespace, validate } = flags;
      const query = { name, namespace, validate: validate ? undefined : "false" };
      const fits = await askFit(instanceAt(flags, "read"), cluster, query, await readQuestion(file));
      console.log(flags.json ? JSON.stringify({ items: fits }, undefined, 2) : fitText(fits));
      const verdicts = fits.map((fit) => ("error" in fit ? "unknown" : fitVerdictOf(fit).code));
      if (verdicts.includes("fits")) return EXIT.yes;
      const isOpen = verdicts.some((code) => code === "may_fit" || code === "stale" || code === "unknown");
      return isOpen && !verdicts.includes("invalid") ? EXIT.unsure : EXIT.no;
    }),
  );

export const scenarioCommand = questionCommand("scenario", "Try more load, new workloads and losses together.")
  .argument("<file>", "A scenario in YAML or JSON, or - for standard input.")
  .addHelpText("after", EXIT_HELP)
  .action((file, flags) =>
    exitWith(async () => {
      const instance = instanceAt(flags, "read");
      const body = await readQuestion(file);
      const path = "/api/capacity/scenarios";
      const report = await callApi(instance, { method: "POST", path, body, answer: ScenarioReport });
      console.log(flags.json ? JSON.stringify(report, undefined, 2) : scenarioText(report));
      const { yes, no, unsure } = EXIT;
      return { fits: yes, fits_with_growth: yes, unknown: unsure, at_risk: unsure, fails: no }[report.verdict];
    }),
  );

async function readQuestion(file: string): Promise<Uint8Array> {
  if (file === "-" && process.stdin.isTTY) throw new UserError("Name a file, or pipe one in.");
  const bytes = file === "-" ? await buffer(process.stdin) : await readBytes(file);
  if (bytes.length > LARGEST_FILE) throw new UserError("The file is larger than 2 MiB. Send only the workloads.");
  return bytes;
}

async function askFit(
  instance: Instance,
  cluster: string | undefined,
  query: Record<string, string | undefined>,
  body: Uint8Array,
): Promise<ClusterFit[]> {
  const request = { method: "POST" as const, query, body };
  if (cluster !== undefined) {
    const path = `/api/clusters/${encodeURIComponent(cluster)}/capacity/fit`;
    return [{ cluster, ...(await callApi(instance, { ...request, path, answer: FitReport })) }];
  }
  const fits = await listAll(instance, { ...request, path: "/api/capacity/fit" }, ClusterFit);
  if (fits.length === 0)
    throw new UserError("No cluster is read directly, and a fit needs a cluster's nodes and pods.");
  return fits;
}

const listUnder = (title: string, lines: string[]) =>
  lines.length > 0
    ? [withoutControls(title), ...lines.map((line) => `  ${withoutControls(line)}`)].join("\n")
    : undefined;

const titleOf = ({ kind, namespace, name = "(unnamed)" }: Partial<ResourceRef>) => `${kind} ${namespace}/${name}`;

function fitText(fits: ClusterFit[]): string {
  const rows = fits.map((fit) => {
    if ("error" in fit) return [fit.cluster, "Not known", undefined, undefined, fit.error];
    const limits = fit.quota ? [`quota ${fit.quota}`] : unique(fit.nodes.map(({ limitedBy }) => limitedBy));
    return [fit.cluster, fitVerdictOf(fit).words, fit.replicas, fit.wanted, limits.join(", ") || undefined];
  });
  const answered = fits.flatMap((fit) => ("error" in fit ? [] : [fit]));
  const [first] = answered;
  const doubts = answered.flatMap(({ cluster, unmodelled }) =>
    unmodelled.map((doubt) => `${cluster}: ${UNMODELLED_WORDS[doubt]}`),
  );
  return paragraphs(
    first && withoutControls(`Room for ${titleOf(first.workload)} on today's nodes`),
    formatTable([["CLUSTER", "VERDICT", "ROOM", "WANTED", "LIMITED BY"], ...rows]),
    listUnder("Kubernetes would refuse it:", first?.refusals ?? []),
    listUnder("Check the manifest:", first?.warnings ?? []),
    listUnder("What could lower the answer:", doubts),
  );
}

function scenarioText({ summary, clusters, lost, warnings }: ScenarioReport): string {
  const table = formatTable([
    ["CLUSTER", "VERDICT", "PODS", "PLACED", "CAPPED"],
    ...lost.map(({ cluster, verdict }) => [
      `${cluster} (lost)`,
      LOST_CLUSTER_WORDS[verdict],
      undefined,
      undefined,
      undefined,
    ]),
    ...clusters.map((one) => [one.cluster, SCENARIO_WORDS[one.verdict], one.added, one.placed, one.cappedWorkloads]),
  ]);
  const losses = lost.map(({ cluster, summary, stranded }) =>
    listUnder(`${cluster}:`, [
      summary,
      ...stranded.map(({ ref, replicas }) => `${titleOf(ref)}: ${plural(replicas, "replica")} with nowhere to go`),
    ]),
  );
  const details = clusters.filter(({ verdict }) => verdict !== "fits").map(clusterDetails);
  return paragraphs(withoutControls(summary), table, ...losses, ...details, listUnder("Check the manifest:", warnings));
}

const clusterDetails = ({ cluster, summary, unplaced, capped, unmodelled }: ClusterScenario) =>
  listUnder(`${cluster}:`, [
    summary,
    ...unplaced.map(
      (left) => `${titleOf(left.ref)}: ${plural(left.replicas, "pod")} left over, limited by ${left.limitedBy}`,
    ),
    ...capped.map((cap) => `${titleOf(cap.ref)}: ${capInWords(cap)}`),
    ...unmodelled.map((doubt) => UNMODELLED_WORDS[doubt]),
  ]);
