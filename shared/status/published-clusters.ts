import { type ClusterConfig, hasDirectAccess } from "../config/config.ts";
import { slug } from "../config/values.ts";
import { isStale } from "../lib/time.ts";
import { DEFAULT_THRESHOLDS, judgeCheck, stateOfShare, type TargetVerdict, unknownBecause } from "./availability.ts";
import { checkKey } from "./checks.ts";
import type { ComponentTargets } from "./components.ts";
import type { ClusterReport } from "./observations.ts";
import type { FleetSnapshot } from "./targets.ts";

/** The clusters that are components themselves. */
export function publishedClusters(fleet: FleetSnapshot): ComponentTargets[] {
  const { config, paralus } = fleet;
  const names = [
    ...config.clusters.flatMap(({ name, publicName }) => (publicName === undefined ? [] : [name])),
    ...(config.paralus?.publish ? paralus.clusters.map(({ name }) => name).sort() : []),
  ];
  return [...new Set(names)].map((name) => {
    const cluster = config.clusters.find((each) => each.name === name);
    const report = fleet.reports.get(name);
    const { asReported, ...verdict } = judgeCluster(name, cluster, fleet);
    return {
      id: cluster?.id ?? slug(name),
      name: cluster?.publicName ?? name,
      group: cluster?.group,
      public: true,
      incidents: "auto",
      origin: "cluster",
      asReported,
      capacity:
        cluster?.publishCapacity && report && !report.error && !isStale(report.asOf, fleet)
          ? capacityOf(report)
          : undefined,
      targets: [{ name: "Cluster", cluster: name, ...verdict }],
    };
  });
}

const capacityOf = ({ figures: { cpu, memory } }: ClusterReport) =>
  cpu && memory && { cpu: Math.round(cpu.percent), memory: Math.round(memory.percent) };

function judgeCluster(
  name: string,
  cluster: ClusterConfig | undefined,
  fleet: FleetSnapshot,
): TargetVerdict & { asReported?: true } {
  if (cluster && hasDirectAccess(cluster)) return judgeDirectly(fleet.reports.get(name), fleet);
  if (cluster?.probe) return judgeCheck(fleet.checks[checkKey(cluster.probe)], fleet);

  const { asOf, clusters } = fleet.paralus;
  const connection = clusters.find((each) => each.name === name)?.connection;
  if (!connection) return unknownBecause("It has no connection, and Paralus does not list it");
  if (isStale(asOf, fleet)) return unknownBecause("Paralus's inventory is stale");
  const state = connection === "connected" ? "up" : connection === "unreachable" ? "down" : "unknown";
  return { state, reason: `Paralus reports it as ${connection}`, asOf, asReported: true };
}

function judgeDirectly(report: ClusterReport | undefined, fleet: FleetSnapshot): TargetVerdict {
  if (!report) return unknownBecause("It has not been read yet");
  if (isStale(report.at, fleet)) return unknownBecause("The data is stale");
  if (report.error !== undefined) {
    if (!report.probe) return unknownBecause(`It is unreachable, and has no probe. ${report.error}`);
    const probe = judgeCheck(report.probe, fleet);
    return { ...probe, reason: `Its API is unreachable. Its probe: ${probe.reason}` };
  }
  const share = report.nodeShare;
  if (report.controllersStopped) return unknownBecause("The controller manager has stopped, so node status is frozen");
  if (!share) return unknownBecause("Its nodes cannot be listed");
  if (share.desired === 0) return unknownBecause("It has no nodes");
  const reason = `${share.available} of ${share.desired} nodes are ready`;
  return { state: stateOfShare(share, DEFAULT_THRESHOLDS), reason, asOf: report.asOf };
}
