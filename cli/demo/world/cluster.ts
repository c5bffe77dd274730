import { parseQuantity, toNumber } from "../../../shared/kubernetes/quantity.ts";
import { hasLabels } from "../../../shared/kubernetes/selectors.ts";
import { sortBy, sumBy } from "../../../shared/lib/collections.ts";
import { DAY, iso } from "../../../shared/lib/time.ts";
import type { Manifest } from "../kubernetes/manifest.ts";
import type { FakeCluster } from "../kubernetes/server.ts";
import { makeNamespace, makeNode, type NodeOptions } from "../objects.ts";
import { App, type AppSpec } from "./app.ts";
import type { DirectSite } from "./sites.ts";

const idOf = ({ kind, metadata }: Manifest) => `${kind}/${metadata.name}`;

function amount(quantity = "0"): number {
  const parsed = parseQuantity(quantity);
  return parsed ? toNumber(parsed) : 0;
}

/** A simulated cluster with a scheduler and workload controllers. Anything else goes straight to `api`. */
export class DemoCluster {
  /** Change one with `setNode`. */
  readonly nodes = new Map<string, NodeOptions>();
  private readonly apps = new Map<App, { shown: Manifest[]; state?: string }>();

  constructor(
    readonly site: DirectSite,
    readonly api: FakeCluster,
    private readonly startedAt: number,
  ) {}

  /** Adds a node, or changes the given fields of one. Labels are merged. Cordoning a node drains it. */
  setNode(name: string, change: NodeOptions): void {
    const known = this.nodes.get(name);
    const options = { ...known, ...change, labels: { ...known?.labels, ...change.labels } };
    this.nodes.set(name, options);
    this.api.apply(makeNode(name, options));
  }

  removeNode(name: string): void {
    this.nodes.delete(name);
    this.api.remove(makeNode(name));
  }

  /** Adds a workload that has been running for a while. */
  run(spec: AppSpec): App {
    const app = new App(spec, this.startedAt - 60 * DAY);
    this.apps.set(app, { shown: [] });
    this.api.apply(makeNamespace(spec.namespace));
    app.step(this, this.startedAt - 2 * DAY);
    this.advance(app, this.startedAt);
    return app;
  }

  app(name: string): App {
    const app = [...this.apps.keys()].find(({ spec }) => spec.name === name);
    if (!app) throw new Error(`The demo runs no "${name}" on ${this.site.name}`);
    return app;
  }

  /** Spreads an app's pods, then prefers the emptiest node. It counts only the pods of apps, and tolerates no taint. */
  place({ spec, pods }: App): string | undefined {
    const candidates = [...this.nodes]
      .filter(
        ([, { ready = true, cordoned, taints, labels = {} }]) =>
          ready && !cordoned && !taints?.length && hasLabels(labels, spec.nodeSelector),
      )
      .map(([name, { cpu, memory }]) => ({
        name,
        cpu: amount(cpu) * 1000 - this.requested(name, "cpu"),
        memory: amount(memory) / 2 ** 20 - this.requested(name, "memory"),
      }))
      .filter(({ cpu, memory }) => cpu >= spec.cpu && memory >= spec.memory);
    const siblings = ({ name }: { name: string }) => pods.filter(({ node }) => node === name).length;
    return sortBy(candidates, siblings, ({ cpu }) => -cpu)[0]?.name;
  }

  /** What the apps on a node ask of it, in millicores or MiB. */
  requested(name: string, resource: "cpu" | "memory"): number {
    return sumBy(
      this.apps.keys(),
      ({ spec, pods }) => spec[resource] * pods.filter(({ node }) => node === name).length,
    );
  }

  step(now: number): void {
    for (const app of this.apps.keys()) this.advance(app, now);
    this.api.apply({
      apiVersion: "coordination.k8s.io/v1",
      kind: "Lease",
      metadata: { name: "kube-controller-manager", namespace: "kube-system" },
      spec: { holderIdentity: "control-plane", leaseDurationSeconds: 60, renewTime: iso(now) },
    });
  }

  private advance(app: App, now: number): void {
    app.step(this, now);
    const before = this.apps.get(app);
    const state = JSON.stringify([app.spec, app.pods]);
    if (state === before?.state) return;

    const shown = app.manifests();
    const kept = new Set(shown.map(idOf));
    this.api.apply(shown);
    this.api.remove(before?.shown.filter((manifest) => !kept.has(idOf(manifest))) ?? []);
    this.apps.set(app, { shown, state });
  }
}
