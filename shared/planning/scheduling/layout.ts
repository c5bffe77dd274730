import { cached } from "../../capacity/memoize.ts";
import type { Taint } from "../../kubernetes/taints.ts";
import type { Cohort, Host, SchedulingCluster } from "./cluster.ts";
import type { Neighbours } from "./neighbours.ts";
import { UNREACHABLE } from "./node-rules.ts";
import { occupy, type Room, unitsOf } from "./room.ts";

/** Where the pods would be after a loss and some moves. The cluster itself is left as it was read. */
export class Layout {
  /** How many nodes and pods were looked at, for callers that bound their work. */
  steps = 0;
  readonly remaining: Host[];
  readonly #rooms = new Map<Host, Room>();
  readonly #moved = new Map<Cohort, Host[]>();

  constructor(
    readonly cluster: SchedulingCluster,
    readonly neighbours: Neighbours,
    readonly lost: ReadonlySet<Host> = new Set(),
  ) {
    this.remaining = cluster.hosts.filter((host) => !lost.has(host));
  }

  roomOn(host: Host): Room {
    return this.#rooms.get(host) ?? host.room;
  }

  /** A lost node stays registered, so its zone still counts towards a topology spread. */
  taintsOn(host: Host): Taint[] {
    return this.lost.has(host) ? [UNREACHABLE, ...host.node.taints] : host.node.taints;
  }

  hostsOf(cohort: Cohort): Host[] {
    const hosts = cohort.hosts.filter((host) => !this.lost.has(host)).concat(this.#moved.get(cohort) ?? []);
    this.steps += cohort.hosts.length;
    return hosts;
  }

  place(cohort: Cohort, host: Host): void {
    const room = cached(this.#rooms, host, () => ({ ...host.room, free: new Map(host.room.free) }));
    occupy(room, unitsOf(cohort.requests), cohort.placement.hostPorts);
    cached(this.#moved, cohort, () => []).push(host);
  }
}
