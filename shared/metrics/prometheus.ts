type Labels = Record<string, string>;

/** A sample without a value was not observed, and is left out. */
export type MetricSample = [labels: Labels, value: number | boolean | undefined];

/** One metric in Prometheus's text format, version 0.0.4. */
export function gauge(name: string, help: string, samples: readonly MetricSample[]): string {
  const lines = samples
    .filter(([, value]) => value !== undefined)
    .map(([labels, value]) => `${name}${formatLabels(labels)} ${Number(value)}\n`);
  return lines.length > 0 ? `# HELP ${name} ${help}\n# TYPE ${name} gauge\n${lines.join("")}` : "";
}

/** A sample for every state, so that the set of series stays the same when the state changes. */
export const stateSet = (labels: Labels, key: string, states: readonly string[], current: string): MetricSample[] =>
  states.map((state) => [{ ...labels, [key]: state }, state === current]);

function formatLabels(labels: Labels): string {
  const pairs = Object.entries(labels).map(
    ([key, value]) => `${key}="${value.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n")}"`,
  );
  return pairs.length > 0 ? `{${pairs.join(",")}}` : "";
}
