import { sortBy, unique } from "../../../shared/lib/collections.ts";
import { digest } from "../../../shared/lib/hash.ts";
import type { Manifest } from "../kubernetes/manifest.ts";
import { makeDaemonSet, makeDeployment, makePod, makeReplicaSet, makeStatefulSet } from "../objects.ts";

export interface AppSpec {
  name: string;
  namespace: string;
  kind?: "Deployment" | "StatefulSet" | "DaemonSet";
  image: string;
  /** Ignored for a DaemonSet, which has one pod on each node. */
  replicas: number;
  /** Each pod's requests, in millicores and MiB. */
  cpu: number;
  memory: number;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  nodeSelector?: Record<string, string>;
  crashing?: boolean;
  /** Only the pods that run this image crash. */
  brokenImage?: string;
}

interface Replica {
  name: string;
  image: string;
  createdAt: number;
  node?: string;
  ready: boolean;
  restarts: number;
}

/** What an app needs to know of its cluster. */
export interface Scheduler {
  nodes: ReadonlyMap<string, { cordoned?: boolean }>;
  place(app: App): string | undefined;
}

/** A workload with its controller. Change it with `update`, and its pods follow over the next few steps. */
export class App {
  pods: Replica[] = [];
  private generation = 1;
  private revision = 1;
  private serial = 0;

  constructor(
    public spec: AppSpec,
    private readonly createdAt: number,
  ) {}

  update(change: Partial<AppSpec>): void {
    const spec = { ...this.spec, ...change };
    if (spec.image !== this.spec.image) this.revision++;
    if (spec.image !== this.spec.image || spec.replicas !== this.spec.replicas) this.generation++;
    this.spec = spec;
  }

  /** Every replica is ready and on the current image. */
  get settled(): boolean {
    const { image, replicas, kind } = this.spec;
    return (
      (kind === "DaemonSet" || this.pods.length === replicas) &&
      this.pods.every((pod) => pod.ready && pod.image === image)
    );
  }

  /** Pods placed in one step are ready in the next. */
  step(scheduler: Scheduler, now: number): void {
    this.pods = this.pods.filter(({ node }) => node === undefined || scheduler.nodes.has(node));
    for (const pod of this.pods) {
      const crashes = pod.node !== undefined && this.crashes(pod);
      if (crashes && pod.ready) pod.restarts++;
      pod.ready = pod.node !== undefined && !crashes;
    }

    if (this.spec.kind === "DaemonSet") {
      for (const node of scheduler.nodes.keys()) if (!this.pods.some((pod) => pod.node === node)) this.add(now, node);
      return;
    }
    // A drain respects a disruption budget of one.
    if (this.settled) this.drop(this.pods.find(({ node = "" }) => scheduler.nodes.get(node)?.cordoned));
    this.converge(now);
    for (const pod of this.pods) pod.node ??= scheduler.place(this);
  }

  /** An update starts one extra pod, and stops an old one only when all are ready. */
  private converge(now: number): void {
    const { replicas, image } = this.spec;
    const outdated = () => this.pods.filter((pod) => pod.image !== image);
    if (this.pods.length > replicas && this.pods.every(({ ready }) => ready)) this.drop(outdated()[0]);
    const wanted = replicas + (outdated().length > 0 && replicas > 0 ? 1 : 0);
    this.pods = this.pods.slice(0, wanted);
    while (this.pods.length < wanted) this.add(now);
  }

  private add(createdAt: number, node?: string): void {
    const { name, kind, image } = this.spec;
    let ordinal = 0;
    while (this.pods.some((pod) => pod.name === `${name}-${ordinal}`)) ordinal++;
    const suffix = kind === "StatefulSet" ? ordinal : digest([name, this.createdAt, this.serial++], 5);
    this.pods.push({ name: `${name}-${suffix}`, image, createdAt, node, ready: false, restarts: 0 });
  }

  private crashes({ image }: Replica): boolean {
    return this.spec.crashing === true || image === this.spec.brokenImage;
  }

  private drop(unwanted: Replica | undefined): void {
    this.pods = this.pods.filter((pod) => pod !== unwanted);
  }

  manifests(): Manifest[] {
    const top = this.controller();
    if (top.kind !== "Deployment") return [top, ...this.pods.map((replica) => this.pod(replica, top, replica.name))];

    const images = unique([this.spec.image, ...sortBy(this.pods, (pod) => pod.createdAt).map((pod) => pod.image)]);
    const below = images.flatMap((image, index) => {
      const pods = this.pods.filter((pod) => pod.image === image);
      const available = pods.filter(({ ready }) => ready).length;
      const annotations = { "deployment.kubernetes.io/revision": String(this.revision - index) };
      const counts = { replicas: pods.length, available };
      const owner = makeReplicaSet(top, {
        ...this.shape(image),
        ...counts,
        annotations,
        createdAt: pods[0]?.createdAt,
      });
      const nameOf = ({ name }: Replica) => name.replace(this.spec.name, owner.metadata.name);
      return [owner, ...pods.map((replica) => this.pod(replica, owner, nameOf(replica)))];
    });
    return [top, ...below];
  }

  private shape(image: string) {
    const { namespace, labels, cpu, memory, nodeSelector } = this.spec;
    return { namespace, labels, image, requests: { cpu: `${cpu}m`, memory: `${memory}Mi` }, podSpec: { nodeSelector } };
  }

  private controller(): Manifest {
    const { name, kind = "Deployment", image, replicas } = this.spec;
    const revision = kind === "Deployment" && { "deployment.kubernetes.io/revision": String(this.revision) };
    const build = { Deployment: makeDeployment, StatefulSet: makeStatefulSet, DaemonSet: makeDaemonSet }[kind];
    const built = build(name, {
      ...this.shape(image),
      annotations: { ...revision, ...this.spec.annotations },
      createdAt: this.createdAt,
      replicas: kind === "DaemonSet" ? this.pods.length : replicas,
      available: this.pods.filter(({ ready }) => ready).length,
      updated: this.pods.filter((pod) => pod.image === image).length,
    });
    return {
      ...built,
      metadata: { ...built.metadata, generation: this.generation },
      status: { ...built.status, observedGeneration: this.generation, ...(revision && { replicas: this.pods.length }) },
    };
  }

  private pod(replica: Replica, owner: Manifest, name: string): Manifest {
    return makePod(name, {
      ...this.shape(replica.image),
      ...replica,
      labels: owner.metadata.labels,
      owner,
      container: this.spec.name,
      waiting: this.crashes(replica) ? "CrashLoopBackOff" : undefined,
      lastExit: this.crashes(replica) ? { exitCode: 137, reason: "OOMKilled" } : undefined,
      unschedulable: "0 nodes are available: Insufficient cpu.",
    });
  }
}
