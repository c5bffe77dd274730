import { plural } from "../../../../shared/lib/text.ts";
import { Badge } from "../../../../shared/public/views/parts/badge.tsx";
import type { CronHpaDetail } from "../../../../shared/resources/autoscaling/cron.ts";
import type { HpaDetail } from "../../../../shared/resources/autoscaling/horizontal.ts";
import type { VpaDetail } from "../../../../shared/resources/autoscaling/vertical.ts";
import { Meter } from "../../kit/figures.tsx";
import { Unobserved } from "../../kit/states.tsx";
import { Ago } from "../../kit/time.tsx";
import { formatQuantityOf, formatResources, resourceName } from "../../parts/amounts.ts";
import { tags } from "../../parts/facts.tsx";
import { ResourceLink } from "../../parts/links.tsx";
import type { KindView, KindViewProps } from "./view.ts";

const Scaled = ({ cluster, detail: { workload } }: KindViewProps<Pick<HpaDetail, "workload">>) =>
  workload.health && workload.health !== "Missing" ? (
    <ResourceLink cluster={cluster} to={workload.ref}>
      {workload.ref.name}
    </ResourceLink>
  ) : (
    <b>{workload.ref.name}</b>
  );

function Metric({ name = "Metric", target, current, ratio }: HpaDetail["metrics"][number]) {
  const inWords = ({ averageUtilization, averageValue, value }: NonNullable<typeof current> = {}) =>
    averageUtilization === undefined
      ? formatQuantityOf(name, String(averageValue ?? value ?? "none"))
      : `${averageUtilization}%`;
  const label = resourceName(name);
  if (!current || ratio === undefined) {
    return (
      <p>
        {label}, target {inWords(target)}. <Unobserved reason="the metric cannot be read" />
      </p>
    );
  }
  // The target is at the middle of the bar. By default, an autoscaler tolerates a value up to 10% above it.
  return (
    <div class="against-target">
      <Meter
        label={label}
        percent={50 * ratio}
        tone={ratio > 1.1 ? "warn" : "info"}
        text={`${label} ${inWords(current)}`}
        detail={`target ${inWords(target)}`}
      />
    </div>
  );
}

export const hpa: KindView<HpaDetail> = {
  caution: ({ pinnedAtMaximum }) => (pinnedAtMaximum ? "at the maximum" : undefined),
  Summary: (props) => {
    const { currentReplicas, desiredReplicas, minReplicas, maxReplicas, pinnedAtMaximum, metrics } = props.detail;
    return (
      <div class="section">
        <p>
          Scales <Scaled {...props} /> from {minReplicas} to {maxReplicas}
          {currentReplicas !== undefined && `, now at ${currentReplicas}`}
          {desiredReplicas !== undefined && desiredReplicas !== currentReplicas && `, wants ${desiredReplicas}`}{" "}
          {pinnedAtMaximum && <Badge tone="warn">At its maximum</Badge>}
        </p>
        <div class="meters">
          {metrics.map((metric, index) => (
            <Metric key={index} {...metric} />
          ))}
        </div>
      </div>
    );
  },
};

export const vpa: KindView<VpaDetail> = {
  Summary: (props) => (
    <div class="lines">
      <p>
        {props.detail.mode === "Off" ? "Only advises on" : "Resizes"} <Scaled {...props} />
      </p>
      {props.detail.recommendations.map(({ container, target, requests }) => (
        <small key={container}>
          {container}: recommends {formatResources(target)}
          {requests && `, and it requests ${formatResources(requests) || "nothing"}`}
        </small>
      ))}
      {props.detail.recommendations.length === 0 && <small>No recommendation yet</small>}
    </div>
  ),
};

export const cronHpa: KindView<CronHpaDetail> = {
  Summary: (props) => {
    const { nextChange, rules } = props.detail;
    return (
      <div class="lines">
        <p>
          Scales <Scaled {...props} />{" "}
          {nextChange ? (
            <>
              to {plural(nextChange.targetReplicas, "replica")} <Ago at={nextChange.at} />
            </>
          ) : (
            "on a schedule"
          )}
        </p>
        {tags(rules.map(({ schedule, targetReplicas }) => `${schedule} → ${targetReplicas}`))}
      </div>
    );
  },
};
