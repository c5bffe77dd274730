import * as z from "zod";
import { IntOrString } from "../../kubernetes/object.ts";
import { ratioOf } from "../../kubernetes/quantity.ts";
import { LabelSelector } from "../../kubernetes/selectors.ts";
import { count, optionalObject, optionalText } from "../wire.ts";

const Value = z.object({
  averageUtilization: count,
  averageValue: IntOrString.optional(),
  value: IntOrString.optional(),
});
const Target = z.object({ type: optionalText, ...Value.shape });
const DescribedObject = optionalObject({ kind: optionalText, name: optionalText });

const MetricSource = optionalObject({
  name: optionalText,
  container: optionalText,
  describedObject: DescribedObject,
  metric: optionalObject({ name: optionalText, selector: LabelSelector.optional() }),
  target: Target.optional(),
  current: Value.optional(),
});

/** An entry of `spec.metrics`, or of `status.currentMetrics`. */
export const WireMetric = z.object({
  type: optionalText,
  resource: MetricSource,
  containerResource: MetricSource,
  pods: MetricSource,
  object: MetricSource,
  external: MetricSource,
});
export type WireMetric = z.infer<typeof WireMetric>;

export const Metric = z.object({
  type: optionalText.describe("Resource, ContainerResource, Pods, Object or External."),
  name: optionalText,
  container: optionalText,
  describedObject: DescribedObject,
  selector: LabelSelector.optional(),
  target: Target.optional(),
  current: Value.optional().describe("Absent while the metric cannot be read."),
  ratio: count.describe("Current over target. Above 1, this metric asks for more replicas."),
});
type Metric = z.infer<typeof Metric>;

/** Pairs each target with its current value by identity, because the status may omit, blank or reorder entries. */
export function pairMetrics(wanted: WireMetric[], measured: WireMetric[]): Metric[] {
  const readings = measured.map(flatten);
  return wanted.map(flatten).map((metric, index) => {
    // One metric may be listed twice with different targets, and then only the position tells which is which.
    const current = [readings[index], ...readings].find(
      (reading) => reading && identity(reading) === identity(metric),
    )?.current;
    return { ...metric, current, ratio: pressure(metric.target, current) };
  });
}

function flatten({ type, resource, containerResource, pods, object, external }: WireMetric): Metric {
  const { name, metric, ...rest } = resource ?? containerResource ?? pods ?? object ?? external ?? {};
  return { type, name: name ?? metric?.name, selector: metric?.selector, ...rest };
}

const identity = ({ type, name, container, describedObject, selector }: Metric) =>
  JSON.stringify([type, name, container, describedObject, selector]);

const MEASURES = ["averageUtilization", "averageValue", "value"] as const;

function pressure(target: Metric["target"], current: Metric["current"]): number | undefined {
  const measure = MEASURES.find((name) => target?.[name] !== undefined && current?.[name] !== undefined);
  return measure && ratioOf(current?.[measure], target?.[measure]);
}
