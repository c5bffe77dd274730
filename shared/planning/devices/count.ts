import { groupBy, sumBy } from "../../lib/collections.ts";

/** A device that one node can reach. */
export interface Candidate {
  isFree: boolean;
  /** Several claims may hold it at once. */
  shareable?: boolean;
  /** The alternatives whose selectors it meets. */
  suits: readonly DeviceChoice[];
  /** Its value of the attribute that all of a pod's devices must share. */
  shared?: string;
}

export interface DeviceChoice {
  count: number | "all";
  adminAccess?: boolean;
}

/** Each of a pod's requests, as its alternatives in order of preference. */
export type DeviceRequests = readonly (readonly DeviceChoice[])[];

interface Counted {
  replicas: number;
  /** Otherwise `replicas` is an upper bound, and the number placed depends on the order of the scheduler's choices. */
  exact: boolean;
}

/** How many pods with these requests the devices can serve. */
export function countPods(requests: DeviceRequests, devices: readonly Candidate[]): Counted {
  const offers = requests.map((alternatives) => alternatives.map((choice) => offerFor(choice, devices)));
  const bound = Math.min(...offers.map((alternatives) => sumBy(alternatives, ({ pods }) => pods)));
  if (bound === 0) return { replicas: 0, exact: true };
  const isPlain = ({ count, adminAccess }: DeviceChoice) => count !== "all" && !adminAccess;
  if (devices.some(({ shareable }) => shareable)) return { replicas: bound, exact: false };
  if (offers.flat().length === 1) return { replicas: bound, exact: !requests[0]?.[0]?.adminAccess };
  if (!requests.flat().every(isPlain)) return { replicas: bound, exact: false };

  // Devices that suit the same alternatives are interchangeable, so only their number matters.
  const choices = requests.flat();
  const free = devices.filter(({ isFree }) => isFree);
  const kinds = [...groupBy(free, ({ suits }) => suits.map((choice) => choices.indexOf(choice)).join()).values()];
  const kindsFor = (choice: DeviceChoice) => kinds.filter(([sample]) => sample?.suits.includes(choice));
  const least = sumBy(offers, (alternatives) => Math.min(...alternatives.map(({ needs }) => needs)));
  const loose = { replicas: Math.min(bound, Math.floor(free.length / least)), exact: false };
  if (choices.some((choice) => kindsFor(choice).length > 1)) return loose;

  const needOf = (choice: DeviceChoice) => ({ kind: kindsFor(choice)[0], count: Number(choice.count) });
  const needs = requests.map((alternatives) => alternatives.map(needOf));
  if (needs.reduce((product, { length }) => product * length, 1) > MOST_COMBINATIONS) return loose;
  const left = new Map<unknown, number>(kinds.map((kind) => [kind, kind.length]));
  let replicas = 0;
  while (allocate(needs, left)) replicas++;
  return { replicas, exact: true };
}

const MOST_COMBINATIONS = 64;

/** How many pods one alternative could serve if it had the devices to itself, and how many devices each takes. */
function offerFor(choice: DeviceChoice, devices: readonly Candidate[]): { pods: number; needs: number } {
  const suitable = devices.filter(({ suits }) => suits.includes(choice));
  const usable = suitable.filter(({ isFree, shareable }) => isFree || shareable || choice.adminAccess);
  const needs = choice.count === "all" ? Math.max(1, suitable.length) : choice.count;
  const isUnlimited = usable.length >= needs && (choice.adminAccess || usable.some(({ shareable }) => shareable));
  return { pods: isUnlimited ? Number.POSITIVE_INFINITY : Math.floor(usable.length / needs), needs };
}

/** Takes one pod's devices from `left`. As in the scheduler, a request falls back if a later one would go without. */
function allocate(needs: { kind: unknown; count: number }[][], left: Map<unknown, number>): boolean {
  const [alternatives, ...rest] = needs;
  if (!alternatives) return true;
  return alternatives.some(({ kind, count }) => {
    const before = left.get(kind) ?? 0;
    if (before < count) return false;
    left.set(kind, before - count);
    if (allocate(rest, left)) return true;
    left.set(kind, before);
    return false;
  });
}
