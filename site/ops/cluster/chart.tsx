import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { dateFormat } from "../../../shared/public/views/parts/format.ts";
import { formatTime } from "../kit/time.tsx";
import { byteScale, formatAmount, isBytes, resourceName } from "../parts/amounts.ts";
import { Key } from "./ledger.tsx";
import type { Point } from "./series.ts";

const LINES = [
  { field: "requests", label: "Requested", colour: "--accent", width: 2, filled: true },
  { field: "usage", label: "In use", colour: "--good", width: 1.5 },
  { field: "allocatable", label: "Allocatable", colour: "--ink-soft", width: 1.5 },
  { field: "ceiling", label: "Ceiling", colour: "--poor", width: 1.5, dash: [2, 4] },
  { field: "ceilingAtLeast", label: "Ceiling, at least", colour: "--poor", width: 1.5, dash: [2, 4] },
  { field: "forecast", label: "Forecast", colour: "--accent", width: 2, dash: [6, 5] },
] satisfies { field: keyof Point; [style: string]: unknown }[];

const HEIGHT = 180;

/** Days are UTC's, whatever the reader's zone. */
export const periodOf = (at: number, hourly: boolean): string =>
  hourly ? formatTime(at) : dateFormat("day", "UTC").format(at);

/** A canvas knows no CSS variables, so each is looked up as it draws. */
const token = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

/** A value with a gap on both sides has no line to lie on, so it gets a dot. */
const alone: uPlot.Series.Points.Filter = ({ data }, series) => {
  const values = [...(data[series] ?? [])];
  const has = (index: number) => typeof values[index] === "number";
  return [...values.keys()].filter((index) => has(index) && !has(index - 1) && !has(index + 1));
};

interface ChartProps {
  resource: string;
  points: Point[];
  hourly: boolean;
}

function draw(box: HTMLElement, { resource, points, hourly }: ChartProps, onPoint: (index?: number) => void): uPlot {
  // In GiB or TiB, so that the grid falls on round numbers.
  const unit = isBytes(resource) ? 1024 ** byteScale(Math.max(...points.map((point) => point.allocatable ?? 0))) : 1;
  const axis = { stroke: () => token("--ink-soft"), font: `11px ${token("--sans")}`, ticks: { show: false } };
  const clock = new Intl.DateTimeFormat("en-GB", { weekday: "short", hour: "2-digit", minute: "2-digit" });
  const dates = hourly ? clock : dateFormat("date", "UTC");
  const options: uPlot.Options = {
    width: box.clientWidth,
    height: HEIGHT,
    ms: 1,
    padding: [8, 16, 0, 0],
    tzDate: (at) => (hourly ? new Date(at) : uPlot.tzDate(new Date(at), "UTC")),
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    scales: { y: { range: (_, __, most) => [0, most * 1.08 || 1] } },
    axes: [
      {
        ...axis,
        size: 26,
        space: hourly ? 80 : 52,
        grid: { show: false },
        values: (_, ticks) => ticks.map((at) => dates.format(at)),
      },
      {
        ...axis,
        size: 62,
        space: 26,
        grid: { stroke: () => token("--line"), width: 1 },
        values: (_, ticks) => ticks.map((tick) => (tick ? formatAmount(resource, tick * unit) : "0")),
      },
    ],
    series: [
      {},
      ...LINES.map(({ colour, width, dash, filled }) => ({
        width,
        dash,
        stroke: () => token(colour),
        fill: filled ? () => `${token(colour)}1f` : undefined,
        points: { show: false, filter: alone, size: 6, fill: () => token(colour) },
      })),
    ],
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)] },
  };
  const values = LINES.map(({ field }) =>
    points.map(({ [field]: value }) => (value === undefined ? null : value / unit)),
  );
  return new uPlot(options, [points.map(({ at }) => at), ...values], box);
}

export function Chart(props: ChartProps) {
  const { resource, points, hourly } = props;
  const box = useRef<HTMLDivElement>(null);
  const [pointed, setPointed] = useState<number>();

  useEffect(() => {
    if (!box.current) return;
    const plot = draw(box.current, props, setPointed);
    const resizing = new ResizeObserver(
      ([entry]) => entry && plot.setSize({ width: entry.contentRect.width, height: HEIGHT }),
    );
    const theme = matchMedia("(prefers-color-scheme: dark)");
    const repaint = () => plot.redraw(false);
    resizing.observe(box.current);
    theme.addEventListener("change", repaint);
    return () => {
      resizing.disconnect();
      theme.removeEventListener("change", repaint);
      plot.destroy();
    };
    // A poll that brings the same figures must not take the chart from under the pointer.
  }, [JSON.stringify(props)]);

  const shown =
    points[pointed ?? -1] ?? points.findLast(({ requests, usage }) => (requests ?? usage) !== undefined) ?? points[0];
  return (
    <figure class="card padded chart">
      <figcaption class="spread">
        <h3>{resourceName(resource)}</h3>
        <small>{shown && periodOf(shown.at, hourly)}</small>
      </figcaption>
      <div
        ref={box}
        role="img"
        aria-label={`${resourceName(resource)} over time. The figures are in the table below.`}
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
