import { sumBy } from "../../lib/collections.ts";
import type { Fault } from "../faults.ts";
import { clustersOf } from "../resolve.ts";
import type { ConfigFile } from "../schema.ts";

/** The Journal holds every check's last result in memory, and asks up to one Prober for each five of them. */
const MOST_CHECKS = 1000;
/** The Journal holds them all in memory, and judges them up to once a second. */
const MOST_OBJECTS = 50_000;

const figure = (count: number) => count.toLocaleString("en");

/** Lists that are each short enough, but multiply. */
export function* checkSize(file: ConfigFile): Generator<Fault> {
  const targets = file.components.flatMap((component) => component.targets);
  const checks =
    targets.filter((target) => "http" in target || "tcp" in target).length +
    file.clusters.filter(({ probe }) => probe).length;
  const objects = sumBy(targets, (target) => ("kind" in target ? clustersOf(target, file).length : 0));
  const path = ["components"];
  const advice = "Remove some, or divide the fleet between two instances.";
  if (checks > MOST_CHECKS) {
    const message = `has ${figure(checks)} HTTP and TCP checks, probes included, and the most is ${figure(MOST_CHECKS)}.`;
    yield { path, message: `${message} ${advice}` };
  }
  if (objects > MOST_OBJECTS) {
    const message = `selects ${figure(objects)} objects over all clusters, and the most is ${figure(MOST_OBJECTS)}.`;
    yield { path, message: `${message} ${advice}` };
  }
}
