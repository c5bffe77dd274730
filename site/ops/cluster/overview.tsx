import type { Action, OverviewSummary } from "../../../shared/capacity/model/overview.ts";
import { plural } from "../../../shared/lib/text.ts";
import { Mark } from "../../../shared/public/views/parts/mark.tsx";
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

const DEMAND_ACTIONS = new Map([
  ["pending_demand_blocked", { state: "blocked", words: "that waiting will not help" }],
  ["pending_demand_resource_pressure", { state: "awaiting_capacity", words: "waiting for capacity" }],
  ["pending_demand_unclassified", { state: "unknown", words: "with no clear cause" }],
]);

const POOL_ACTIONS = new Map([
  ["pool_not_ready", "is not ready"],
  ["pool_without_nodes", "has no nodes"],
  ["configured_limit_pressure", "is at or near its limit"],
  ["node_registration_unhealthy", "launches nodes that do not register"],
  ["nodeclaim_provisioning_failed", "fails to launch nodes"],
  ["nodeclass_not_ready", "has a node class that is not ready"],
  ["nodeclass_not_found", "names a node class that does not exist"],
  ["nodeclass_kind_not_installed", "names a kind of node class that is not installed"],
]);

function findingsOf(cluster: string, { code, count, pools, highestSeverity }: Action) {
  const tone = highestSeverity === "info" ? ("info" as const) : ("warn" as const);
  const demand = DEMAND_ACTIONS.get(code);
  if (demand) {
    const href = capacityLink(cluster, { view: "demand", state: demand.state });
    return [{ tone, href, text: `${plural(count, "group")} of pending pods ${demand.words}` }];
  }
  return pools.map(({ ref: { name } }) => ({
    tone,
    href: capacityLink(cluster, { pool: name }),
    text: `Pool ${name} ${POOL_ACTIONS.get(code) ?? code.replaceAll("_", " ")}`,
  }));
}

function Attention({ cluster, summary }: { cluster: string; summary: OverviewSummary }) {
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
    <ul class="card findings" aria-label="Needs attention">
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

export function OverviewTab({ cluster: { name } }: InCluster) {
  const data = useData("/api/clusters/{cluster}/capacity", { cluster: name });
  return (
    <>
      <Loaded data={data}>
        {(overview) => (
          <>
            <Answer>{capacityInWords(overview)}</Answer>
            <Attention cluster={name} summary={overview.summary} />
            <Section title="Ledger" summary={ledgerInWords(overview.summary)}>
              <LedgerBars books={overview.summary.clusterScheduling ?? {}} coverage={overview.coverage} />
            </Section>
          </>
        )}
      </Loaded>
      <HistoryChart cluster={name} />
      {data.value && <NotCovered {...data.value} />}
    </>
  );
}
