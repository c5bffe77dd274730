import { useState } from "preact/hooks";
import { dateFormat } from "../../../shared/public/views/parts/format.ts";
import { Key } from "../kit/figures.tsx";
import { formatTime } from "../kit/time.tsx";
import { TimePlot } from "../kit/time-plot.tsx";
import { byteScale, formatAmount, isBytes, resourceName } from "../parts/amounts.ts";
import type { Point } from "./series.ts";

const LINES = [
  { field: "requests", label: "Requested", colour: "--accent", width: 2, filled: true },
  { field: "usage", label: "In use", colour: "--good", width: 1.5 },
  { field: "allocatable", label: "Allocatable", colour: "--ink-soft", width: 1.5 },
  { field: "ceiling", label: "Ceiling", colour: "--poor", width: 1.5, dash: [2, 4] },
  { field: "ceilingAtLeast", label: "Ceiling, at least", colour: "--poor", width: 1.5, dash: [2, 4] },
  { field: "forecast", label: "Forecast", colour: "--accent", width: 2, dash: [6, 5] },
] satisfies { field: keyof Point; [style: string]: unknown }[];

/** Days are UTC's, whatever the reader's zone. */
export const periodOf = (at: number, hourly: boolean): string =>
  hourly ? formatTime(at) : dateFormat("day", "UTC").format(at);

interface ChartProps {
  resource: string;
  points: Point[];
  hourly: boolean;
}

export function Chart({ resource, points, hourly }: ChartProps) {
  const [pointed, setPointed] = useState<number>();
  // In GiB or TiB, so that the grid falls on round numbers.
  const unit = isBytes(resource) ? 1024 ** byteScale(Math.max(...points.map((point) => point.allocatable ?? 0))) : 1;
  const lines = LINES.map(({ field, label, ...style }) => ({
    ...style,
    values: points.map(({ [field]: value }) => (value === undefined ? null : value / unit)),
  }));
  const shown =
    points[pointed ?? -1] ?? points.findLast(({ requests, usage }) => (requests ?? usage) !== undefined) ?? points[0];
  return (
    <figure class="card padded chart">
      <figcaption class="spread">
        <h3>{resourceName(resource)}</h3>
        <small>{shown && periodOf(shown.at, hourly)}</small>
      </figcaption>
      <TimePlot
        label={`${resourceName(resource)} over time. The figures are in the table below.`}
        times={points.map(({ at }) => at)}
        lines={lines}
        hourly={hourly}
        formatValue={(value) => formatAmount(resource, value * unit)}
        onPoint={setPointed}
      />
      <dl class="keys">
        {LINES.filter(({ field }) => points.some((point) => point[field] !== undefined)).map(({ field, label }) => (
          <Key key={field} swatch={`line ${field}-line`} label={label}>
            {shown?.[field] === undefined ? "–" : formatAmount(resource, shown[field])}
          </Key>
        ))}
      </dl>
    </figure>
  );
}
