import type { CapacityEnvelope, Coverage, SourceCoverage } from "../../../shared/capacity/model/envelope.ts";
import { humanize } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import { Section } from "../kit/page.tsx";

const REASONS = new Map([
  ["node_metrics_unavailable", "metrics-server does not answer"],
  ["node_metrics_awaiting_sample", "metrics-server has no sample yet"],
  ["node_metrics_stale", "some samples are more than five minutes old"],
  ["autoscaler_status_not_published", "no cluster autoscaler publishes its status"],
  ["autoscaler_status_parse_failed", "the cluster autoscaler's status could not be parsed"],
]);

export const reasonFor = ({ status, reason, reasonCode = "" }: SourceCoverage): string | undefined =>
  status === "available"
    ? undefined
    : (reason ??
      REASONS.get(reasonCode) ??
      (status === "syncing" ? "still being read" : reasonCode.replaceAll("_", " ")));

const TONES: Record<SourceCoverage["status"], Tone> = {
  available: "good",
  partial: "warn",
  denied: "bad",
  syncing: "info",
  unavailable: "muted",
  error: "bad",
};

const SOURCES: { source: keyof Coverage; title: string; needed: string; karpenter?: true }[] = [
  { source: "nodes", title: "Nodes", needed: "allocatable and groups" },
  { source: "pods", title: "Pods", needed: "requests and pending pods" },
  { source: "workloads", title: "Workloads", needed: "tracing pods to their owners" },
  { source: "nodeMetrics", title: "Node metrics", needed: "actual use" },
  { source: "autoscalerStatus", title: "Cluster autoscaler", needed: "the bounds of node groups" },
  { source: "nodePools", title: "NodePools", needed: "pools and their limits", karpenter: true },
  { source: "nodeClaims", title: "NodeClaims", needed: "nodes that are launching", karpenter: true },
  { source: "nodeClasses", title: "Node classes", needed: "whether a pool can launch", karpenter: true },
];

export function NotCovered({ coverage, state }: CapacityEnvelope) {
  const missing = SOURCES.filter(
    ({ source, karpenter }) => coverage[source].status !== "available" && !(karpenter && state === "not_detected"),
  );
  const karpenter = state === "not_detected" ? " Karpenter is not installed." : "";
  const summary =
    missing.length > 0 ? "What rests on these is left out, or shown as a bound." : "Every source was read in full.";
  return (
    <Section title="What is not covered" summary={summary + karpenter}>
      {missing.length > 0 && (
        <ul class="card rows">
          {missing.map(({ source, title, needed }) => (
            <li key={source} class="spread">
              <div>
                <b>{title}</b> <small>for {needed}</small>
                <p>{reasonFor(coverage[source])?.replace(/^(?!metrics-server)./, (letter) => letter.toUpperCase())}</p>
              </div>
              <Badge tone={TONES[coverage[source].status]}>{humanize(coverage[source].status)}</Badge>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
