import type { Action, OverviewSummary } from "../../../shared/capacity/model/overview.ts";
import { plural } from "../../../shared/lib/text.ts";
import { Mark } from "../../../shared/public/views/parts/mark.tsx";
import { NeedsAttention } from "../attention/list.tsx";
import { Section } from "../kit/page.tsx";
import { Loaded } from "../kit/states.tsx";
import { useData } from "../kit/use-data.ts";
import { formatResources, withBoundSign } from "../parts/amounts.ts";
import type { InCluster } from "../parts/cluster-page.tsx";
import { capacityLink } from "../parts/links.tsx";
import { Answer } from "../parts/views.tsx";
import { NotCovered } from "./coverage.tsx";
import { HistoryChart } from "./history.tsx";
import { LedgerBars } from "./ledger.tsx";
import { capacityInWords, MANAGER_NAMES } from "./words.ts";

/** Pending pods and a pool's limit are left to the list of what needs attention. */
const POOL_ACTIONS = new Map([
  ["pool_not_ready", "is not ready"],
  ["pool_without_nodes", "has no nodes"],
  ["node_registration_unhealthy", "launches nodes that do not register"],
  ["nodeclaim_provisioning_failed", "fails to launch nodes"],
  ["nodeclass_not_ready", "has a node class that is not ready"],
  ["nodeclass_not_found", "names a node class that does not exist"],
  ["nodeclass_kind_not_installed", "names a kind of node class that is not installed"],
]);

function findingsOf(cluster: string, { code, pools, highestSeverity }: Action) {
  const tone = highestSeverity === "info" ? ("info" as const) : ("warn" as const);
  if (!POOL_ACTIONS.has(code)) return [];
  return pools.map(({ ref: { name } }) => ({
    tone,
    href: capacityLink(cluster, { pool: name }),
    text: `Pool ${name} ${POOL_ACTIONS.get(code)}`,
  }));
}

function PoolNotes({ cluster, summary }: { cluster: string; summary: OverviewSummary }) {
  const findings = [
    ...summary.actions.flatMap((action) => findingsOf(cluster, action)),
    ...summary.managers
      .filter(({ manager, status }) => status === "degraded" && manager !== "karpenter")
      .map(({ manager, detail = "degraded" }) => ({
        tone: "warn" as const,
        href: capacityLink(cluster, { view: "groups" }),
        text: `${MANAGER_NAMES[manager]}: ${detail}`,
      })),
  ];
  return findings.length === 0 ? null : (
    <ul class="card findings" aria-label="Notes on pools and autoscalers">
      {findings.map(({ tone, href, text }) => (
        <li key={text}>
          <Mark tone={tone} />
          <a href={href}>{text}</a>
        </li>
      ))}
    </ul>
  );
}

function ledgerInWords({ nodeCount, aggregateDemand }: OverviewSummary): string {
  const waiting = aggregateDemand && formatResources(aggregateDemand.resources);
  const nodes = nodeCount === undefined ? "Nodes were not observed." : `Across ${plural(nodeCount, "node")}.`;
  return waiting ? `${nodes} Pending pods ask for ${withBoundSign(aggregateDemand.certainty, waiting)}.` : nodes;
}

function nodesInWords(nodes: InCluster["cluster"]["nodes"]): string {
  const down = nodes ? nodes.total - nodes.ready - (nodes.stopped ?? 0) : 0;
  return nodes && down > 0 ? `${down} of ${plural(nodes.total, "node")} ${down === 1 ? "is" : "are"} not ready. ` : "";
}

export function OverviewTab({ cluster: { name, nodes } }: InCluster) {
  const data = useData("/api/clusters/{cluster}/capacity", { cluster: name });
  return (
    <>
      <Loaded data={data}>
        {(overview) => (
          <>
            <Answer>{nodesInWords(nodes) + capacityInWords(overview)}</Answer>
            <NeedsAttention cluster={name} />
            <PoolNotes cluster={name} summary={overview.summary} />
            <Section title="Ledger" summary={ledgerInWords(overview.summary)}>
              <LedgerBars totals={overview.summary.clusterScheduling ?? {}} coverage={overview.coverage} />
            </Section>
          </>
        )}
      </Loaded>
      <HistoryChart cluster={name} />
      {data.value && <NotCovered {...data.value} />}
    </>
  );
}
