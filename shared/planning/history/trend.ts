import { sumBy } from "../../lib/collections.ts";

interface Point {
  x: number;
  y: number;
}

/** Three standard deviations: by chance, about one flat series in 700 passes. */
const SIGNIFICANCE = 3;

/**
 * A Theil-Sen line, which a few spikes do not bend, if the points rise steadily: by the Mann-Kendall test,
 * and in each half on its own, since one step up would pass that test too.
 */
export function risingLine(points: Point[]): { slope: number; at(x: number): number } | undefined {
  const n = points.length;
  const slopes = slopesOf(points);
  const deviation = Math.sqrt((n * (n - 1) * (2 * n + 5)) / 18);
  const halves = [points.slice(0, Math.ceil(n / 2)), points.slice(Math.floor(n / 2))];
  const slope = median(slopes);
  const steady = halves.every((half) => median(slopesOf(half)) > slope / 4);
  if (slope <= 0 || sumBy(slopes, Math.sign) < SIGNIFICANCE * deviation || !steady) return undefined;

  const intercept = median(points.map(({ x, y }) => y - slope * x));
  return { slope, at: (x) => intercept + slope * x };
}

const slopesOf = (points: Point[]) =>
  points.flatMap((a, index) => points.slice(index + 1).map((b) => (b.y - a.y) / (b.x - a.x)));

function median(values: number[]): number {
  const sorted = Float64Array.from(values).sort();
  return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
}
