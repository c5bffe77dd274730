import { plural } from "../../../shared/lib/text.ts";
import type { Loss, LossVerdict, ResilienceReport } from "../../../shared/planning/model.ts";
import { UNMODELLED_WORDS, VERDICT_WORDS } from "../../../shared/planning/words.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import { Section } from "../kit/page.tsx";
import { Empty, Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { useData } from "../kit/use-data.ts";

import type { InCluster } from "../parts/cluster-page.tsx";
import { CutShort, Facts } from "../parts/facts.tsx";
import { ResourceCell, ResourceLink, resourceLink } from "../parts/links.tsx";
import { Answer } from "../parts/views.tsx";
import { limitInWords } from "../parts/words.ts";
import { resilienceInWords } from "./words.ts";

const TONES: Record<LossVerdict, Tone> = {
  survives: "good",
  likely: "good",
  unknown: "muted",
  at_risk: "warn",
  fails: "bad",
};

function LossCard({ cluster, loss }: { cluster: string; loss: Loss }) {
  const { name, verdict, summary, unplaced, unmodelled } = loss;
  const facts = {
    Nodes: loss.nodeCount,
    "Pods to move": loss.displacedPods,
    "Left over": loss.unplacedPods || undefined,
    "Never recreated": loss.unmanagedPods || undefined,
  };
  return (
    <article class="card padded section" aria-label={name}>
      <div class="spread">
        <h3>{name}</h3>
        <Badge tone={TONES[verdict]}>{VERDICT_WORDS[verdict]}</Badge>
      </div>
      <p>{summary}</p>
      <Facts of={facts} />
      {unplaced.length > 0 && (
        <ul class="notes">
          {unplaced.map(({ workload, pods, limitedBy }) => (
            <li key={resourceLink(cluster, workload)}>
              <ResourceLink cluster={cluster} to={workload} />: {plural(pods, "pod")}, limited by{" "}
              {limitInWords(limitedBy)}
            </li>
          ))}
        </ul>
      )}
      <CutShort shown={unplaced.length} total={loss.unplacedWorkloads} />
      {unmodelled.length > 0 && <small>{unmodelled.map((doubt) => UNMODELLED_WORDS[doubt]).join(" ")}</small>}
    </article>
  );
}

type Concentrated = ResilienceReport["singleNode"];

function InOnePlace({ cluster, place, workloads }: { cluster: string; place: string; workloads: Concentrated }) {
  const { items, total } = workloads;
  const columns: Column<Concentrated["items"][number]>[] = [
    { title: "Workload", cell: ({ workload }) => <ResourceCell cluster={cluster} to={workload} /> },
    { title: "Replicas", width: "15%", cell: ({ replicas }) => replicas },
    { title: "Where", width: "40%", cell: (row) => row.place },
  ];
  const title = `Workloads in one ${place}`;
  const summary = total === 0 ? "None." : `${plural(total, "workload")} would lose every replica with one ${place}.`;
  return (
    <Section title={title} summary={summary}>
      {total > 0 && (
        <Table
          label={title}
          columns={columns}
          rows={items}
          rowKey={({ workload }) => resourceLink(cluster, workload)}
        />
      )}
      <CutShort shown={items.length} total={total} />
    </Section>
  );
}

function Report({ cluster, report }: { cluster: string; report: ResilienceReport }) {
  const { busiestNode, zones, zoneCount, nodesWithoutZone, autoscaled } = report;
  if (!busiestNode) return <Empty title="The cluster has no nodes" />;
  const method = [
    "Whether its pods would fit on the nodes that remain.",
    autoscaled && "Nodes that an autoscaler might add are not counted.",
    nodesWithoutZone > 0 && `${plural(nodesWithoutZone, "node has", "nodes have")} no zone label.`,
  ];
  return (
    <>
      <Section title="Losing a zone" summary={method.filter(Boolean).join(" ")}>
        <div class="losses">
          {zones.map((loss) => (
            <LossCard key={loss.name} cluster={cluster} loss={loss} />
          ))}
        </div>
        <CutShort shown={zones.length} total={zoneCount} />
      </Section>
      <Section title="Losing the busiest node">
        <LossCard cluster={cluster} loss={busiestNode} />
      </Section>
      {zoneCount > 0 && <InOnePlace cluster={cluster} place="zone" workloads={report.singleZone} />}
      <InOnePlace cluster={cluster} place="node" workloads={report.singleNode} />
    </>
  );
}

export function ResilienceTab({ cluster: { name } }: InCluster) {
  const data = useData("/api/clusters/{cluster}/capacity/resilience", { cluster: name });
  return (
    <Loaded data={data}>
      {(report) => (
        <>
          <Answer>{resilienceInWords(report)}</Answer>
          <Report cluster={name} report={report} />
        </>
      )}
    </Loaded>
  );
}
