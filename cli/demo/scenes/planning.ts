import { sortBy } from "../../../shared/lib/collections.ts";
import { digest } from "../../../shared/lib/hash.ts";
import { DAY, HOUR } from "../../../shared/lib/time.ts";
import { levelOf, levelsFor, resourcesIn } from "../../../shared/planning/history/levels.ts";
import {
  type DayOfPeaks,
  HOURLY_DAYS,
  historyRow,
  startOfDay,
  withSample,
} from "../../../shared/planning/history/peaks.ts";
import { sampleLevels } from "../../../shared/planning/history/sample.ts";
import type { Levels } from "../../../shared/planning/model.ts";
import { createInventory, recordKey } from "../../../shared/resources/inventory.ts";
import type { Kind } from "../../../shared/resources/kind.ts";
import { KINDS } from "../../../shared/resources/registry.ts";
import type { Scene } from "../scene.ts";
import type { DemoCluster } from "../world/cluster.ts";

const DAYS = 180;

interface Story {
  /** Requests at the start, as a share of today's. */
  from: number;
  /** The days, counted back from today, on which a sale raised the load by half. */
  sale?: [number, number];
  /** The days on which the cluster could not be read. */
  gap?: [number, number];
}

const STORIES: Record<string, Story> = {
  "prod-eu": { from: 0.6, sale: [26, 29], gap: [52, 56] },
  "prod-us": { from: 0.5, sale: [26, 29] },
  "prod-ap": { from: 0.3, gap: [11, 13] },
  analytics: { from: 0.35 },
  platform: { from: 0.55 },
  staging: { from: 1, gap: [33, 41] },
};

/** Half a year of capacity history, which leads up to each cluster as it is now. */
export const planning: Scene = ({ clusters }) => ({
  past: (now) =>
    Object.values(clusters).flatMap((cluster) =>
      daysOf(cluster, now).map((day) => ({ table: "capacity_history", row: historyRow(cluster.site.name, day) })),
    ),
});

function daysOf(cluster: DemoCluster, now: number): DayOfPeaks[] {
  const { name } = cluster.site;
  const { from, sale, gap } = STORIES[name] ?? { from: 1 };
  const present = presentOf(cluster);
  const days = new Map<number, DayOfPeaks>();

  for (let ago = DAYS; ago >= 0; ago--) {
    const within = (span?: [number, number]) => span !== undefined && ago >= span[0] && ago <= span[1];
    if (within(gap)) continue;
    const day = startOfDay(now) - ago * DAY;
    const size = from + (1 - from) * (1 - ago / DAYS) ** 2;
    const weekend = new Date(day).getUTCDay() % 6 === 0;
    const load = size * (within(sale) ? 1.5 : weekend ? 0.94 : 1) * (0.98 + 0.04 * chance(name, day));
    const times = ago > HOURLY_DAYS ? [day + 15 * HOUR] : Array.from({ length: 24 }, (_, hour) => day + hour * HOUR);
    for (const at of times.filter((time) => time < now)) {
      const daylight = Math.cos(((at - day) / HOUR - 15) * (Math.PI / 12));
      const levels = scaled(present, cluster.nodes.size, load, daylight);
      const next = withSample(days.get(day), levels, at);
      if (next) days.set(day, ago > HOURLY_DAYS ? { day, peaks: next.peaks } : next);
    }
  }
  return [...days.values()];
}

const chance = (...seed: unknown[]) => Number.parseInt(digest(seed, 4), 16) / 0xffff;

/** An autoscaler follows the load by whole nodes. `daylight` runs from -1 at night to 1 in the afternoon. */
function scaled(present: Levels, nodes: number, load: number, daylight: number): Levels {
  const size = present.autoscaled ? Math.ceil(nodes * load - 0.5) / nodes : 1;
  return levelsFor(resourcesIn([present]), present.autoscaled, (resource) => {
    const level = levelOf(present, resource);
    const { allocatable = 0, requests = 0, usage, ...ceilings } = level ?? {};
    const round = (amount: number) => (resource === "cpu" ? Math.round(amount * 100) / 100 : Math.round(amount));
    return (
      level && {
        allocatable: round(allocatable * size),
        requests: round(Math.min(allocatable * size, requests * load * (0.97 + 0.03 * daylight))),
        usage: usage && round(usage * load * (resource === "cpu" ? 0.85 + 0.25 * daylight : 0.96 + 0.04 * daylight)),
        ...ceilings,
      }
    );
  });
}

function presentOf({ api }: DemoCluster): Levels {
  const load = (kind: Kind) => api.list(kind.group, kind.kind).flatMap((object) => kind.read(object, "v1") ?? []);
  const inventory = createInventory(
    KINDS,
    () => ({ state: "available" }),
    (kind) => sortBy(load(kind), recordKey),
  );
  return sampleLevels(inventory) ?? {};
}
