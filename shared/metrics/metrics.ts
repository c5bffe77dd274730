import { Impact } from "../incidents/model.ts";
import { amountOf } from "../kubernetes/amount-words.ts";
import { Connection, Status } from "../lib/status.ts";
import { MINUTE, SECOND } from "../lib/time.ts";
import type { ReceiverReport } from "../notifications/model.ts";
import type { PublicView } from "../public/report.ts";
import type { ClusterSummary, ComponentReport, UptimeTotal } from "../status/model.ts";
import type { ObjectiveReport } from "../status/objectives.ts";
import { gauge, type MetricSample, stateSet } from "./prometheus.ts";

export const METRICS_UPTIME_DAYS = 30;

interface Fleet {
  view: PublicView;
  components: readonly ComponentReport[];
  /** Over the last `METRICS_UPTIME_DAYS`. */
  uptime: readonly UptimeTotal[];
  /** For this month. */
  objectives: readonly ObjectiveReport[];
  clusters: readonly ClusterSummary[];
  receivers: readonly ReceiverReport[];
}

export const fleetMetrics = ({ view, components, uptime, objectives, clusters, receivers }: Fleet): string =>
  [
    ...pageMetrics(view),
    ...componentMetrics(components, uptime),
    ...objectiveMetrics(objectives),
    ...clusterMetrics(clusters),
    ...capacityMetrics(clusters.filter(({ stale }) => !stale)),
    ...receiverMetrics(receivers),
  ].join("");

const seconds = (time: string | undefined) => (time === undefined ? undefined : Date.parse(time) / SECOND);

/** Makes gauges that have one sample for each item. */
const gaugesOf =
  <T>(items: readonly T[], labels: (item: T) => MetricSample[0]) =>
  (name: string, help: string, value: (item: T) => MetricSample[1]) =>
    gauge(
      name,
      help,
      items.map((item) => [labels(item), value(item)]),
    );

function pageMetrics({ report }: PublicView): string[] {
  const byImpact = gaugesOf(Impact.options, (impact) => ({ impact }));
  const open = (impact: Impact) => report.incidents.filter((incident) => incident.impact === impact).length;
  const running = report.maintenance.filter(({ status }) => status === "in_progress").length;
  return [
    gauge("fleetlamp_status", "1 for the page's status.", stateSet({}, "status", Status.options, report.status)),
    gauge("fleetlamp_updated_timestamp_seconds", "When the page was last updated.", [[{}, seconds(report.updatedAt)]]),
    byImpact("fleetlamp_open_incidents", "Published incidents that are unresolved.", open),
    gauge("fleetlamp_running_maintenance_windows", "Published maintenance that is in progress.", [[{}, running]]),
  ];
}

function componentMetrics(components: readonly ComponentReport[], uptime: readonly UptimeTotal[]): string[] {
  const info = gaugesOf(components, ({ id, name, group = "", public: shown }) => ({
    component: id,
    name,
    group,
    public: String(shown),
  }));
  const statuses = components.flatMap(({ id, status }) =>
    stateSet({ component: id }, "status", Status.options, status),
  );
  const each = gaugesOf(uptime, ({ id }) => ({ component: id }));
  const period = `the last ${METRICS_UPTIME_DAYS} days`;
  return [
    info("fleetlamp_component_info", "A component's name and group.", () => 1),
    gauge("fleetlamp_component_status", "1 for the component's status.", statuses),
    each("fleetlamp_component_uptime_ratio", `Uptime in the observed part of ${period}.`, (c) => c.uptime),
    each("fleetlamp_component_coverage_ratio", `The observed share of ${period}.`, (c) => c.coverage),
  ];
}

function objectiveMetrics(objectives: readonly ObjectiveReport[]): string[] {
  const each = gaugesOf(objectives, ({ component }) => ({ component }));
  const inSeconds = (minutes: number) => Math.round(minutes * MINUTE) / SECOND;
  const spent = ({ uptime, spentMinutes }: ObjectiveReport) =>
    uptime === undefined ? undefined : inSeconds(spentMinutes);
  return [
    each("fleetlamp_objective_ratio", "The uptime to reach in each month.", (o) => o.objective),
    each("fleetlamp_objective_budget_seconds", "The downtime allowed this month.", (o) => inSeconds(o.budgetMinutes)),
    each("fleetlamp_objective_spent_seconds", "The downtime so far this month.", spent),
  ];
}

function clusterMetrics(clusters: readonly ClusterSummary[]): string[] {
  const each = gaugesOf(clusters, ({ name }) => ({ cluster: name }));
  const connections = clusters.flatMap(({ name, connection, stale }) => {
    const current = stale && connection === "connected" ? "unknown" : connection;
    return stateSet({ cluster: name }, "connection", Connection.options, current);
  });
  return [
    gauge("fleetlamp_cluster_connection", "1 for the state of the connection to the cluster.", connections),
    each("fleetlamp_cluster_stale", "1 when the cluster's data is too old to trust.", (c) => c.stale),
    each("fleetlamp_cluster_observed_timestamp_seconds", "When the cluster was last read.", (c) => seconds(c.asOf)),
    each("fleetlamp_cluster_probe_up", "1 when the cluster's probe passes.", (c) => c.probe?.up),
  ];
}

function capacityMetrics(clusters: readonly ClusterSummary[]): string[] {
  const each = gaugesOf(clusters, ({ name }) => ({ cluster: name }));
  return [
    each("fleetlamp_cluster_nodes", "Nodes.", (c) => c.nodes?.total),
    each("fleetlamp_cluster_ready_nodes", "Nodes that are ready.", (c) => c.nodes?.ready),
    each("fleetlamp_cluster_pending_pods", "Pods that wait for a node.", (c) => c.pendingPods),
    each("fleetlamp_cluster_cpu_requested_cores", "Requested CPU.", (c) => amountOf(c.cpu?.requested)),
    each("fleetlamp_cluster_cpu_allocatable_cores", "Allocatable CPU.", (c) => amountOf(c.cpu?.allocatable)),
    each("fleetlamp_cluster_memory_requested_bytes", "Requested memory.", (c) => amountOf(c.memory?.requested)),
    each("fleetlamp_cluster_memory_allocatable_bytes", "Allocatable memory.", (c) => amountOf(c.memory?.allocatable)),
  ];
}

function receiverMetrics(receivers: readonly ReceiverReport[]): string[] {
  const each = gaugesOf(receivers, ({ name, type }) => ({ receiver: name, type }));
  return [
    each("fleetlamp_notifications_waiting", "Messages that are not delivered yet.", (r) => r.waiting),
    each("fleetlamp_notifications_failing", "1 when the last attempt at delivery failed.", (r) => r.failures > 0),
  ];
}
