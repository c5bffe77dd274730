import type { Taint } from "../../kubernetes/taints.ts";
import { cached } from "../../lib/memoize.ts";
import type { Host, PodGroup, SchedulingCluster } from "./cluster.ts";
import { UNREACHABLE } from "./node-rules.ts";
import type { PodIndex } from "./pod-index.ts";
import { occupy, type Room, unitsOf } from "./room.ts";

/** The cluster after some nodes are lost and some pods are placed. It records the changes, and alters nothing. */
export class Simulation {
  /** How many nodes and pods were looked at, for callers that bound their work. */
  steps = 0;
  readonly remaining: Host[];
  #rooms = new Map<Host, Room>();
  #moved = new Map<PodGroup, Host[]>();

  constructor(
    readonly cluster: SchedulingCluster,
    readonly podIndex: PodIndex,
    readonly lost: ReadonlySet<Host> = new Set(),
  ) {
    this.remaining = cluster.hosts.filter((host) => !lost.has(host));
  }

  /** Goes on with more nodes. The two simulations share their placements. */
  withHosts(added: Host[]): Simulation {
    const grown = new Simulation(
      { ...this.cluster, hosts: this.cluster.hosts.concat(added) },
      this.podIndex,
      this.lost,
    );
    grown.#rooms = this.#rooms;
    grown.#moved = this.#moved;
    grown.steps = this.steps;
    return grown;
  }

  roomOn(host: Host): Room {
    return this.#rooms.get(host) ?? host.room;
  }

  /** A lost node stays registered, so its zone still counts towards a topology spread. */
  taintsOn(host: Host): Taint[] {
    return this.lost.has(host) ? [UNREACHABLE, ...host.node.taints] : host.node.taints;
  }

  hostsOf(group: PodGroup): Host[] {
    const hosts = group.hosts.filter((host) => !this.lost.has(host)).concat(this.#moved.get(group) ?? []);
    this.steps += group.hosts.length;
    return hosts;
  }

  place(group: PodGroup, host: Host): void {
    const room = cached(this.#rooms, host, () => ({ ...host.room, free: new Map(host.room.free) }));
    occupy(room, unitsOf(group.requests), group.placement.hostPorts);
    cached(this.#moved, group, () => []).push(host);
  }
}
