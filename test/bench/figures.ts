export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const count = (value) => Math.round(value).toLocaleString("en");
export const time = (ms) => (ms < 1000 ? `${count(ms)} ms` : `${(ms / 1000).toFixed(2)} s`);
export const size = (bytes) => (bytes < 1e6 ? `${count(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);
export const percent = (share) => `${(100 * share).toFixed(share < 0.2 ? 1 : 0)}%`;

export async function repeat(times, work) {
  const results = [];
  for (let round = 0; round < times; round++) results.push(await work(round));
  return results;
}

/** The median of each figure over several runs. */
export const medians = (runs) =>
  Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))]));

/** Prints one line of the result. Without a target, it is there for comparison. */
export function report(work, measured, { target, holds } = {}) {
  const verdict = target ? `  [${holds ? "holds" : "MISSED"}: ${target}]` : "";
  console.log(`  ${work}: ${measured}${verdict}`);
}
