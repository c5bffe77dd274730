import { Impact } from "../../incidents/model.ts";
import type { Status } from "../../lib/status.ts";
import type { StatusReport } from "../report.ts";
import type { Rollup } from "./statuspage-model.ts";

const BY_IMPACT: Record<Impact, Rollup> = {
  none: { indicator: "none", description: "All Systems Operational" },
  minor: { indicator: "minor", description: "Minor Service Outage" },
  major: { indicator: "major", description: "Partial System Outage" },
  critical: { indicator: "critical", description: "Major System Outage" },
};

const rank = ({ indicator }: Rollup) => Impact.options.indexOf(indicator);

/** The worse of what the components and the open incidents say. */
export const rollup = (report: StatusReport): Rollup =>
  report.incidents
    .map(({ impact }) => BY_IMPACT[impact])
    .reduce((a, b) => (rank(b) > rank(a) ? b : a), ofComponents(report));

function ofComponents({ status: overall, components }: StatusReport): Rollup {
  const any = (status: Status) => components.some((component) => component.status === status);
  const all = (status: Status) => any(status) && components.every((component) => component.status === status);

  if (all("major_outage")) return BY_IMPACT.critical;
  if (all("partial_outage") || any("major_outage")) return BY_IMPACT.major;
  if (any("partial_outage")) return BY_IMPACT.minor;
  if (all("degraded_performance") && components.length > 1) return minor("Degraded System Service");
  if (any("degraded_performance")) return minor("Partially Degraded Service");
  // Statuspage has no indicator for unknown, and its clients would read "none" as all clear.
  if (any("unknown") && !all("unknown")) return minor("Status Partially Unknown");
  if (any("unknown") || overall === "unknown") return minor("Status Unknown");
  // Strict readers reject the undocumented "maintenance" indicator.
  if (any("under_maintenance")) return { indicator: "none", description: "Service Under Maintenance" };
  return BY_IMPACT.none;
}

const minor = (description: string): Rollup => ({ indicator: "minor", description });
