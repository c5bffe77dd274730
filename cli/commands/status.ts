import { AttentionList } from "../../shared/attention/model.ts";
import { OperatorIncident } from "../../shared/incidents/model.ts";
import { isFailing, STATUS_WORDS, worst } from "../../shared/lib/status.ts";
import { plural } from "../../shared/lib/text.ts";
import { ClusterSummary, ComponentReport } from "../../shared/status/model.ts";
import { EXIT, exitWith, questionCommand } from "../exit-codes.ts";
import { callApi, type Instance, instanceAt, listAll } from "../instance.ts";
import { formatTable, paragraphs } from "../table.ts";
import { incidentTable } from "./incident.ts";

const MOST_ATTENTION_ITEMS = "20";

export const statusCommand = questionCommand(
  "status",
  "Show components, open incidents, clusters and what needs attention.",
)
  .addHelpText(
    "after",
    "\nExits 0 if every component is up or in maintenance, 1 if one is failing, 2 if one is unknown, and 3 if it could not be asked.",
  )
  .action((flags) =>
    exitWith(async () => {
      const overview = await askOverview(instanceAt(flags, "read"));
      console.log(flags.json ? JSON.stringify(overview, undefined, 2) : overviewText(overview));
      if (isFailing(overview.status)) return EXIT.no;
      return overview.status === "unknown" ? EXIT.unsure : EXIT.yes;
    }),
  );

async function askOverview(instance: Instance) {
  const [components, incidents, clusters, attention] = await Promise.all([
    listAll(instance, { path: "/api/components" }, ComponentReport),
    listAll(instance, { path: "/api/ops/incidents", query: { open: "true" } }, OperatorIncident),
    listAll(instance, { path: "/api/clusters" }, ClusterSummary),
    callApi(instance, { path: "/api/attention", query: { limit: MOST_ATTENTION_ITEMS }, answer: AttentionList }),
  ]);
  return { status: worst(components.map(({ status }) => status)), components, incidents, clusters, attention };
}

const percent = (figure: { percent?: number } | undefined) =>
  figure?.percent === undefined ? undefined : `${figure.percent}%`;

function overviewText({ status, components, incidents, clusters, attention }: Awaited<ReturnType<typeof askOverview>>) {
  const componentRows = components.map((each) => [
    each.public ? each.name : `${each.name} (private)`,
    STATUS_WORDS[each.status],
    each.status === "operational" ? "" : each.reason,
  ]);
  const clusterRows = clusters.map(({ name, connection, stale, nodes, cpu, memory, version }) => [
    name,
    stale ? `${connection}, stale` : connection,
    nodes && `${nodes.ready}/${nodes.total}`,
    percent(cpu),
    percent(memory),
    version,
  ]);
  const attentionRows = attention.items.map(({ severity, cluster, message }) => [severity, cluster, message]);
  const unlisted = attention.total - attention.items.length;
  return paragraphs(
    components.length > 0 ? `Overall: ${STATUS_WORDS[status]}` : "There are no components, so the status is unknown.",
    components.length > 0 && formatTable([["COMPONENT", "STATUS", "REASON"], ...componentRows]),
    incidents.length > 0 && incidentTable(incidents),
    clusters.length > 0 &&
      formatTable([["CLUSTER", "CONNECTION", "NODES", "CPU", "MEMORY", "VERSION"], ...clusterRows]),
    attentionRows.length > 0 && formatTable([["ATTENTION", "CLUSTER", "CAUSE"], ...attentionRows]),
    unlisted > 0 && `The Fleet page lists ${plural(unlisted, "more item")}.`,
  );
}
