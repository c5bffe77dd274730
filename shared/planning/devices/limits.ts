import { groupBy, sumBy } from "../../lib/collections.ts";
import {
  claimTemplate,
  DEVICE_KINDS,
  type DeviceDemand,
  deviceClass,
  type ResourceClaim,
  resourceClaim,
} from "../../resources/devices.ts";
import type { Inventory } from "../../resources/inventory.ts";
import type { Node } from "../../resources/node.ts";
import { observed } from "../../resources/observed.ts";
import type { Template } from "../manifest/template.ts";
import type { Host, PodProfile, SchedulingCluster } from "../scheduling/cluster.ts";
import type { NodeLimit } from "../scheduling/replica-count.ts";
import { replicasIn, unitsOf } from "../scheduling/room.ts";
import { type Candidate, countPods } from "./count.ts";
import { isWithinReach, type SelectedChoice, supplyFor } from "./supply.ts";

/** How many pods may use one ResourceClaim. */
const MOST_CONSUMERS = 256;
const UNLIMITED = Number.POSITIVE_INFINITY;

/** What a pod's resource claims leave room for. */
export interface DeviceLimits {
  on(host: Host): NodeLimit;
  /** For all nodes together. */
  total: number;
  isUpperBound: boolean;
}

const limitOf = (replicas: number, detail?: string): NodeLimit => ({ replicas, limitedBy: "devices", detail });
const nowhere = (detail: string): DeviceLimits => ({ on: () => limitOf(0, detail), total: 0, isUpperBound: false });
const NOT_KNOWN: DeviceLimits = { on: () => limitOf(UNLIMITED), total: UNLIMITED, isUpperBound: true };

/** Undefined for a pod that claims no devices. Objects in the manifest count as if they had been applied. */
export function deviceLimitsOf(
  template: Template,
  profile: PodProfile,
  { inventory, hosts }: SchedulingCluster,
): DeviceLimits | undefined {
  const { namespace, spec, devices: declared } = template;
  if (!spec.resourceClaims?.length) return undefined;
  if (DEVICE_KINDS.some((kind) => !observed(inventory, kind) || inventory.coverage(kind).skipped)) return NOT_KNOWN;

  const own: DeviceDemand[] = [];
  const shared = new Map<string, ResourceClaim>();
  for (const { resourceClaimName: claim, resourceClaimTemplateName: name } of spec.resourceClaims) {
    const isNamed = (each: { name: string; namespace?: string }) =>
      each.name === (claim ?? name) && (each.namespace ?? namespace) === namespace;
    if (claim !== undefined) {
      // A claim's spec cannot be changed, so one that exists wins over the manifest's.
      const found = inventory.get(resourceClaim, claim, namespace) ?? declared?.claims.find(isNamed);
      if (!found || found.deletedAt !== undefined) return nowhere(`ResourceClaim ${claim} does not exist`);
      shared.set(claim, found);
    } else if (name !== undefined) {
      const found = declared?.templates.find(isNamed) ?? inventory.get(claimTemplate, name, namespace);
      if (!found) return nowhere(`ResourceClaimTemplate ${name} does not exist`);
      own.push(found.demand);
    } else return NOT_KNOWN;
  }

  const classes = new Map([...inventory.list(deviceClass), ...(declared?.classes ?? [])].map((one) => [one.name, one]));
  const claims = [...shared.values()];
  const unallocated = claims.flatMap(({ allocation, demand }) => (allocation ? [] : demand));
  const missing = [...own, ...unallocated]
    .flatMap(({ requests }) => requests.flatMap(({ alternatives }) => alternatives))
    .find(({ className }) => !classes.has(className));
  if (missing) return nowhere(`DeviceClass ${missing.className} does not exist`);

  const selectorsOf = (name: string) => classes.get(name)?.selectors ?? [];
  const forEachPod = roomFor(own, selectorsOf, inventory);
  const forAllPods = roomFor(unallocated, selectorsOf, inventory);
  const limits = new Map<Host, NodeLimit>();
  let isUpperBound = unallocated.length > 0;
  for (const host of hosts) {
    const away = claims.find(({ allocation }) => !isWithinReach(host.node, allocation?.nodeTerms));
    const { replicas, exact } = forEachPod.on(host.node);
    const isOpen = !away && forAllPods.on(host.node).replicas > 0;
    limits.set(host, limitOf(isOpen ? replicas : 0, away && `ResourceClaim ${away.name} is allocated elsewhere`));
    isUpperBound ||= isOpen && !exact;
  }

  const on = (host: Host) => limits.get(host) ?? limitOf(0);
  // The first pod gets a shared claim allocated on its node, and the other replicas must follow it there.
  const needs = unitsOf(profile.requests);
  const onOneNode =
    unallocated.length > 0 && !forAllPods.isNetworked
      ? Math.max(0, ...hosts.map((host) => Math.min(on(host).replicas, replicasIn(host.room.free, needs).replicas)))
      : UNLIMITED;
  const total = Math.min(forEachPod.total, onOneNode, ...claims.map(({ consumers }) => MOST_CONSUMERS - consumers));
  return { on, total, isUpperBound };
}

/** How many times these claims could be allocated together, on one node and in all. */
function roomFor(demands: DeviceDemand[], selectorsOf: (className: string) => string[], inventory: Inventory) {
  const requests = demands
    .flatMap((demand) => demand.requests)
    .map(({ alternatives }) =>
      alternatives.map(
        (each): SelectedChoice => ({ ...each, selectors: [...selectorsOf(each.className), ...each.selectors] }),
      ),
    );
  if (requests.length === 0)
    return { on: () => ({ replicas: UNLIMITED, exact: true }), total: UNLIMITED, isNetworked: false };

  const attribute = sharedAttribute(demands);
  const ignoresConstraints = attribute === undefined && demands.some(({ constraints }) => constraints.length > 0);
  const { all, on, isUncertain, isNetworked } = supplyFor(requests.flat(), inventory, attribute);
  function count(devices: Candidate[]) {
    const sets = groupBy(devices, ({ shared }) => shared);
    if (attribute !== undefined) sets.delete(undefined);
    const counts = [...sets.values()].map((set) => countPods(requests, set));
    const replicas = sumBy(counts, (each) => each.replicas);
    const isSure = counts.every(({ exact }) => exact) && !ignoresConstraints && !isUncertain && !isNetworked;
    return { replicas, exact: isSure || replicas === 0 };
  }
  const isPlain = requests.flat().every((choice) => choice.count !== "all" && !choice.adminAccess);
  const free = all.filter(({ isFree }) => isFree).length;
  const least = sumBy(requests, (alternatives) => Math.min(...alternatives.map((choice) => Number(choice.count))));
  const isBounded = isNetworked && isPlain && !all.some(({ shareable }) => shareable);
  return { on: (node: Node) => count(on(node)), total: isBounded ? Math.floor(free / least) : UNLIMITED, isNetworked };
}

/** The one form of constraint that is applied: all of the pod's devices must have the same value of one attribute. */
function sharedAttribute([demand, ...others]: DeviceDemand[]): string | undefined {
  const [constraint, ...more] = demand?.constraints ?? [];
  if (!demand || !constraint || others.length + more.length > 0) return undefined;
  const { requests: named = [], matchAttribute } = constraint;
  const applies = demand.requests.every(
    ({ name, alternatives }) =>
      (named.length === 0 || named.includes(name)) && alternatives.every(({ count }) => count !== "all"),
  );
  return applies ? matchAttribute : undefined;
}

/**
 * A DeviceClass may stand in for an extended resource on nodes that do not report it. This adds those devices to the
 * nodes' room, and says whether there were any such classes.
 */
export function addMappedDevices(
  { requests }: Pick<PodProfile, "requests">,
  { inventory, hosts }: SchedulingCluster,
): boolean {
  const mapped = (observed(inventory, deviceClass) ?? []).flatMap(({ name, extendedResource, selectors }) =>
    Object.keys(requests)
      .filter((resource) => resource === extendedResource || resource === `deviceclass.resource.kubernetes.io/${name}`)
      .map((resource) => ({ resource, supply: supplyFor([{ count: 1, selectors }], inventory) })),
  );
  for (const { resource, supply } of mapped) {
    for (const { node, room } of hosts.filter((host) => !unitsOf(host.node.allocatable).has(resource)))
      room.free.set(resource, supply.on(node).filter(({ isFree }) => isFree).length);
  }
  return mapped.length > 0;
}
