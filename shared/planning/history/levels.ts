import { unique } from "../../lib/collections.ts";
import type { Level, Levels } from "../model.ts";

/** These have a field of their own in `Levels`. Every other resource is under `accelerators`. */
export const COMMON_RESOURCES = ["cpu", "memory", "pods", "gpu"] as const;

const commonField = (resource: string) => COMMON_RESOURCES.find((each) => each === resource);

/** The common resources, and then the accelerators that any of these levels has. */
export const resourcesIn = (all: readonly (Levels | undefined)[]): string[] => [
  ...COMMON_RESOURCES,
  ...unique(all.flatMap((levels) => Object.keys(levels?.accelerators ?? {}))).sort(),
];

export function levelOf(levels: Levels | undefined, resource: string): Level | undefined {
  const field = commonField(resource);
  return field ? levels?.[field] : levels?.accelerators?.[resource];
}

/** Builds levels one resource at a time. A resource with no level is left out. */
export function levelsFor(
  resources: readonly string[],
  autoscaled: boolean | undefined,
  levelFor: (resource: string) => Level | undefined,
): Levels {
  const levels: Levels = { autoscaled };
  for (const resource of resources) {
    const [field, level] = [commonField(resource), levelFor(resource)];
    if (level && field) levels[field] = level;
    else if (level) levels.accelerators = { ...levels.accelerators, [resource]: level };
  }
  return levels;
}
