import { AttentionCode } from "../config/sections/attention.ts";
import type { Deployment } from "../deployments/model.ts";
import { formatAmount } from "../kubernetes/amount-words.ts";
import { groupBy, unique } from "../lib/collections.ts";
import { plural } from "../lib/text.ts";
import { DAY, parseTime } from "../lib/time.ts";
import type { Forecast } from "../planning/model.ts";
import type { Finding } from "../status/findings.ts";
import { summariseFleet } from "../status/fleet.ts";
import type { ClusterSummary } from "../status/model.ts";
import type { FleetSnapshot } from "../status/targets.ts";
import { ATTENTION_RULES, shortened } from "./findings.ts";
import { isIgnored } from "./ignore.ts";
import type { Unchecked } from "./model.ts";

/** What a cluster's capacity history says of its future. */
export interface Outlook {
  autoscaled: boolean;
  forecast?: Forecast;
}

/** What the Journal knows, besides the clusters' reports. */
export interface AttentionSources {
  outlooks: ReadonlyMap<string, Outlook>;
  /** The deployments that failed and have not been replaced. */
  failedDeployments: readonly Deployment[];
}

export interface CodedFinding extends Finding {
  code: AttentionCode;
  stale?: true;
  /** The id of the deployment that it concerns. */
  deployment?: string;
}

export interface ClusterAttention {
  cluster: string;
  /** When the findings were observed. Messages are damped by this clock, so that one observation counts once. */
  at: number;
  findings: CodedFinding[];
  unchecked: Unchecked[];
  /** The unchecked codes whose items may still be there. A cluster that is not read directly will never say. */
  awaited: AttentionCode[];
}

const READ_FROM_CLUSTER = unique<AttentionCode>([
  ...ATTENTION_RULES.map(({ code }) => code),
  "deployment_failed",
  "full_soon",
]);

/** Joins each Collector's findings with those that only the Journal can make. */
export function attentionByCluster(fleet: FleetSnapshot, sources: AttentionSources): ClusterAttention[] {
  const failed = groupBy(sources.failedDeployments, ({ cluster }) => cluster);
  return summariseFleet(fleet).map((summary) => {
    const { name, labels, source } = summary;
    const isWanted = (code: AttentionCode, namespace?: string) => !isIgnored(fleet.config, labels, code, namespace);
    const report = source === "direct" ? fleet.reports.get(name) : undefined;
    const results = Object.values(report?.findings?.results ?? {});
    const blind = whyUnchecked(summary, fleet);
    const reasons = blind
      ? blind.codes.map((code) => ({ code, reason: blind.reason }))
      : [
          ...results.flatMap(({ code, unchecked }) => (unchecked ? [{ code, reason: unchecked }] : [])),
          ...(source === "direct" && !summary.cpu && summary.nodes?.total !== 0 ? [NO_FIGURES] : []),
        ];
    const isStale = (code: AttentionCode) => reasons.some((each) => each.code === code) || undefined;

    const findings: CodedFinding[] = [
      ...connectionFindings(summary),
      ...results.flatMap(({ code, findings, unchecked }) =>
        findings.map((each) => ({ ...each, code, stale: unchecked || blind ? (true as const) : undefined })),
      ),
      ...(failed.get(name) ?? []).map(deploymentFinding),
      ...fullFindings(summary, sources.outlooks.get(name), fleet).map((each) => ({
        ...each,
        stale: isStale(each.code),
      })),
    ];
    const wantedReasons = reasons.filter(({ code }) => isWanted(code));
    return {
      cluster: name,
      at: report?.at ?? fleet.now,
      awaited: wantedReasons.flatMap(({ code }) => (source === "direct" || code === "cluster_unreachable" ? code : [])),
      findings: findings.filter(({ code, ref }) => isWanted(code, ref?.namespace)),
      unchecked: [...groupBy(wantedReasons, ({ reason }) => reason)].map(([reason, all]) => ({
        cluster: name,
        codes: AttentionCode.options.filter((code) => all.some((each) => each.code === code)),
        reason,
      })),
    };
  });
}

const NO_FIGURES = { code: "full_soon", reason: "Requests were not observed" } as const;

/** Set when nothing that the cluster's Collector found can be trusted. */
function whyUnchecked({ name, source, connection, stale }: ClusterSummary, fleet: FleetSnapshot) {
  const report = fleet.reports.get(name);
  const all = (reason: string) => ({ reason, codes: [...READ_FROM_CLUSTER, "cluster_unreachable" as const] });
  const contents = (reason: string) => ({ reason, codes: READ_FROM_CLUSTER });
  if (source !== "direct") return (connection === "unknown" ? all : contents)("Not read directly");
  if (connection === "unreachable") return contents("It cannot be reached");
  if (connection === "syncing") return all("It has not been read yet");
  if (stale) return all("Its data is stale");
  if (report?.controllersStopped) return contents("Its controller manager has stopped");
  return report?.findings ? undefined : contents("Its last read was not checked");
}

function connectionFindings({ name, source, connection, error, probe }: ClusterSummary): CodedFinding[] {
  const finding = { code: "cluster_unreachable", subject: "connection" } as const;
  if (connection === "unreachable") {
    const cause = source === "paralus" ? "Paralus reports that it is disconnected." : error;
    return [{ ...finding, severity: "critical", message: shortened(`Cluster ${name} cannot be reached. ${cause}`) }];
  }
  if (probe?.up !== false) return [];
  return [{ ...finding, severity: "warning", message: shortened(`The probe of ${name} fails: ${probe.reason}`) }];
}

function deploymentFinding(deployment: Deployment): CodedFinding {
  const { id, cluster, application, ref, message, landing, finishedAt } = deployment;
  const cause = landing.state === "failed" ? (landing.reason?.replace(`${cluster}: `, "") ?? message) : message;
  return {
    code: "deployment_failed",
    // A retry that fails too is the same problem.
    subject: `${ref.namespace ?? ""}/${application}`,
    severity: "warning",
    message: shortened(`The deployment of ${application} failed${cause ? `: ${cause}` : ""}`),
    ref,
    since: parseTime(finishedAt),
    deployment: id,
  };
}

const RESOURCE_NAMES: Partial<Record<string, string>> = { cpu: "CPU", memory: "Memory", pods: "Pod", gpu: "GPU" };
const CRITICAL_DAYS = 7;

/** One finding at most, so that a cluster which fills as forecast remains one problem. */
function fullFindings(
  summary: ClusterSummary,
  outlook: Outlook | undefined,
  { config }: FleetSnapshot,
): CodedFinding[] {
  const { requested, fullWithin } = config.attention;
  // An autoscaler keeps its nodes nearly full on purpose.
  const facts = (outlook?.autoscaled ? [] : (["cpu", "memory"] as const)).flatMap((resource) => {
    const percent = summary[resource]?.percent ?? 0;
    return percent / 100 >= requested ? [`${RESOURCE_NAMES[resource]} is ${Math.floor(percent)}% requested`] : [];
  });
  // `atLeast` marks the earliest possible day, which is no evidence that the cluster will be full by then.
  const { forecast } = outlook ?? {};
  const near = forecast && !forecast.atLeast && forecast.daysUntilFull * DAY <= fullWithin ? forecast : undefined;
  if (near) facts.push(forecastFact(near));
  if (facts.length === 0) return [];
  const severity = near && near.daysUntilFull <= CRITICAL_DAYS ? "critical" : "warning";
  return [{ code: "full_soon", subject: "capacity", severity, message: facts.join(". ") }];
}

function forecastFact({ resource, daysUntilFull, against, limit }: Forecast): string {
  const bound = `${against === "ceiling" ? "the autoscalers' ceiling" : "allocatable"} (${formatAmount(resource, limit)})`;
  const when =
    daysUntilFull === 0 ? `have reached ${bound}` : `reach ${bound} in about ${plural(daysUntilFull, "day")}`;
  return `${RESOURCE_NAMES[resource] ?? resource} requests ${when}`;
}
