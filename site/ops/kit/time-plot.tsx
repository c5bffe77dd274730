import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { dateFormat } from "../../../shared/public/views/parts/format.ts";

const HEIGHT = 180;

export interface PlotLine {
  /** The name of a CSS variable. */
  colour: string;
  width: number;
  dash?: number[];
  filled?: boolean;
  /** One for each time. Null leaves a gap. */
  values: (number | null)[];
}

interface TimePlotProps {
  label: string;
  times: number[];
  lines: PlotLine[];
  /** Marks the axis with the reader's weekdays and hours, and not with UTC's dates. */
  hourly: boolean;
  formatValue(value: number): string;
  /** Called with the index of the time that is under the pointer. */
  onPoint(index?: number): void;
}

/** A canvas knows no CSS variables, so each is looked up as it draws. */
const token = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

/** A value with a gap on both sides has no line to lie on, so it gets a dot. */
const alone: uPlot.Series.Points.Filter = ({ data }, series) => {
  const values = [...(data[series] ?? [])];
  const has = (index: number) => typeof values[index] === "number";
  return [...values.keys()].filter((index) => has(index) && !has(index - 1) && !has(index + 1));
};

function draw(box: HTMLElement, { times, lines, hourly, formatValue, onPoint }: TimePlotProps): uPlot {
  const axis = { stroke: () => token("--ink-soft"), font: `11px ${token("--sans")}`, ticks: { show: false } };
  const clock = new Intl.DateTimeFormat("en-GB", { weekday: "short", hour: "2-digit", minute: "2-digit" });
  const dates = hourly ? clock : dateFormat("date", "UTC");
  const options: uPlot.Options = {
    width: box.clientWidth,
    height: HEIGHT,
    ms: 1,
    padding: [8, hourly ? 28 : 16, 0, 0],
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
        values: (_, ticks) => ticks.map((tick) => (tick ? formatValue(tick) : "0")),
      },
    ],
    series: [
      {},
      ...lines.map(({ colour, width, dash, filled }) => ({
        width,
        dash,
        stroke: () => token(colour),
        fill: filled ? () => `${token(colour)}1f` : undefined,
        points: { show: false, filter: alone, size: 6, fill: () => token(colour) },
      })),
    ],
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)] },
  };
  return new uPlot(options, [times, ...lines.map(({ values }) => values)], box);
}

/** Lines over time. It belongs inside `<figure class="chart">`, on a page that imports charts.css. */
export function TimePlot(props: TimePlotProps) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!box.current) return;
    const plot = draw(box.current, props);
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
  return <div ref={box} role="img" aria-label={props.label} />;
}
