import { useState } from "preact/hooks";
import { humanize } from "../../../shared/lib/text.ts";
import type { ClusterFit, Fit } from "../../../shared/planning/model.ts";
import { fitVerdictOf, UNMODELLED_WORDS } from "../../../shared/planning/words.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { Section } from "../kit/page.tsx";
import { Empty, Unobserved } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { Ago } from "../kit/time.tsx";
import { formatResources } from "../parts/amounts.ts";
import { Facts } from "../parts/facts.tsx";
import { capacityLink } from "../parts/links.tsx";
import { Notes } from "../parts/notes.tsx";
import { dotted, limitInWords } from "../parts/words.ts";
import { type Answered, groupInWords, growthInWords, isAnswered, limitsInWords, replicasInWords } from "./words.ts";

const NODE_COLUMNS: Column<Fit["nodes"][number]>[] = [
  { title: "Node", cell: ({ name }) => name },
  { title: "Replicas", width: "15%", cell: ({ replicas }) => replicas },
  { title: "Limited by", width: "40%", cell: ({ limitedBy, detail }) => dotted(limitInWords(limitedBy), detail) },
];

const TONES = {
  invalid: "bad",
  stale: "muted",
  no_room: "bad",
  too_few: "warn",
  fits: "good",
  may_fit: "info",
} as const;

function Verdict(fit: Answered) {
  const { code, words } = fitVerdictOf(fit);
  return <Badge tone={TONES[code]}>{code === "too_few" ? `${words}: ${fit.wanted} wanted` : words}</Badge>;
}

function Result({ fit, most }: { fit: Answered; most: number }) {
  const { cluster, replicas, nodes, unmodelled, growth, workload, asOf, stale } = fit;
  const [open, setOpen] = useState(false);
  return (
    <details class="fold fit" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>{cluster}</b>
        <span class="push">{humanize(replicasInWords(fit))}</span>
        <Verdict {...fit} />
        <div class={`track ${stale ? "muted" : "calm"}`}>
          <div style={{ width: `${(100 * replicas) / most}%` }} />
        </div>
        <small>{dotted(limitsInWords(fit), growth && growthInWords(growth))}</small>
      </summary>
      {open && (
        <div class="stack">
          {unmodelled.length > 0 && (
            <div>
              <h3>What could lower the answer</h3>
              <ul class="notes">
                {unmodelled.map((doubt) => (
                  <li key={doubt}>{UNMODELLED_WORDS[doubt]}</li>
                ))}
              </ul>
            </div>
          )}
          <Facts
            of={{
              "Each replica, after defaults": formatResources(workload.requests) || "No requests",
              ...Object.fromEntries(
                growth?.groups.map((group) => [`New nodes in ${group.name}`, groupInWords(group)]) ?? [],
              ),
            }}
          />
          {nodes.length > 0 && (
            <Table label={`Nodes of ${cluster}`} columns={NODE_COLUMNS} rows={nodes} rowKey={({ name }) => name} />
          )}
          <small>
            Read <Ago at={asOf} />. <a href={capacityLink(cluster)}>Capacity of {cluster}</a>
          </small>
        </div>
      )}
    </details>
  );
}

export function Results({ fits }: { fits: ClusterFit[] }) {
  if (fits.length === 0)
    return <Empty title="No cluster is read directly">A fit needs a cluster's nodes and pods.</Empty>;
  const answered = fits.filter(isAnswered);
  const most = Math.max(1, ...answered.map(({ replicas }) => replicas));
  const { workload, refusals = [], warnings = [] } = answered[0] ?? {};
  return (
    <Section
      title={workload ? `Room for ${workload.kind} ${workload.namespace}/${workload.name ?? "(unnamed)"}` : "Room"}
      summary="On today's nodes, beside the pods that already run, and without preempting any."
    >
      <Notes tone="bad" title="Kubernetes would refuse it." notes={refusals} />
      <Notes tone="warn" title="Check the manifest." notes={warnings} />
      <div class="card">
        {fits.map((fit) =>
          isAnswered(fit) ? (
            <Result key={fit.cluster} fit={fit} most={most} />
          ) : (
            <div key={fit.cluster} class="fold unanswered">
              <b>{fit.cluster}</b> <Unobserved reason={fit.error} />
            </div>
          ),
        )}
      </div>
    </Section>
  );
}
