import { findKinds, KINDS } from "../../resources/registry.ts";
import type { Fault } from "../faults.ts";
import { clustersOf } from "../resolve.ts";
import type { ConfigFile } from "../schema.ts";

type WrittenComponent = ConfigFile["components"][number];

/** Settings of a component that could have no effect. */
export function* checkComponents(file: ConfigFile): Generator<Fault> {
  for (const [index, component] of file.components.entries()) {
    const { manual, targets, discover, byRegion } = component;
    const at = (key: string) => ["components", index, key];
    const monitored = targets.length > 0 ? "targets" : discover ? "discover" : byRegion ? "byRegion" : undefined;
    if (manual && monitored) {
      const message = `cannot go with ${monitored}: nothing monitors a manual component. Keep one of them.`;
      yield { path: at("manual"), message };
    } else if (byRegion && runsOnlyInPrivateClusters(component, file)) {
      const message = "has no region to show. Give a publicName to the clusters that its targets are in.";
      yield { path: at("byRegion"), message };
    }
  }
}

function runsOnlyInPrivateClusters({ targets, discover }: WrittenComponent, file: ConfigFile): boolean {
  const objects = targets.filter((target) => "kind" in target);
  const published = file.clusters.filter(({ publicName }) => publicName !== undefined).map(({ name }) => name);
  // Discovered objects, and the workloads of a GitOps object, may be in any cluster.
  if (discover || objects.some((target) => findKinds(KINDS, target)[0]?.manages)) return published.length === 0;
  const clusters = objects.flatMap((target) => clustersOf(target, file));
  return clusters.length > 0 && !clusters.some((name) => published.includes(name));
}
