import { refKey } from "../../kubernetes/object.ts";
import { hasLabels } from "../../kubernetes/selectors.ts";
import { groupBy } from "../../lib/collections.ts";
import { horizontalAutoscaler } from "../../resources/autoscaling/horizontal.ts";
import { scales } from "../../resources/autoscaling/target.ts";
import { isUnread, observed } from "../../resources/observed.ts";
import { admit, eligibleHosts, limitRangeMayRefuse, quotaChargeOf, unmodelledInAdmission } from "../admission.ts";
import type { Template } from "../manifest/template.ts";
import { QuotaBudget, type QuotaGrant, type QuotaRequest } from "../quota.ts";
import { displacedFrom } from "../resilience/loss.ts";
import { type Host, newPodGroup, type PodGroup, type SchedulingCluster } from "../scheduling/cluster.ts";
import type { PodsToPlace } from "../scheduling/packing.ts";
import { type UnmodelledFlags, unmodelledInPlacement } from "../scheduling/unmodelled.ts";
import type { CappedWorkload } from "./model.ts";
import type { ScaleStep, Scenario } from "./steps.ts";
import { plannedPod, type ScalableWorkload, SYSTEM_NAMESPACE, scalableWorkloads } from "./workloads.ts";

type Owner = Pick<CappedWorkload, "ref" | "planned">;

/** A workload that asks for `pods` more than the `existing` ones, of which `scheduled` have a node. */
interface Increase extends QuotaRequest {
  owner: Owner;
  group: PodGroup;
  wanted: number;
  scheduled: number;
  existing: number;
  /** Set if it stops the workload short of `wanted`. */
  autoscaler?: { name: string; max: number };
  /** Set for a DaemonSet. */
  eligible?: Host[];
}

/** What one cluster is asked. */
export interface ClusterQuestion extends Pick<Scenario, "scale" | "add" | "lose"> {
  /** The replicas that its workloads take over from lost clusters, by `refKey`. */
  takenOver: ReadonlyMap<string, number>;
}

/** A DaemonSet's pods, each of which can go only to its own node. */
export interface DaemonPods extends PodsToPlace {
  hosts: Host[];
}

/** The pods that a scenario would hand to one cluster's scheduler, once autoscalers and quotas have capped them. */
export class ScenarioDemand {
  readonly lost = new Set<Host>();
  readonly daemons: DaemonPods[] = [];
  readonly capped: CappedWorkload[] = [];
  readonly unmodelled: UnmodelledFlags = {};
  /** The workload of each group that was scaled or added. */
  readonly owners = new Map<PodGroup, Owner>();
  /** The positions of the steps that found something to act on. */
  readonly matchedSteps = new Set<number>();
  displaced = 0;
  readonly #pods = new Map<PodGroup, number>();
  readonly #cluster: SchedulingCluster;
  readonly #quotas: QuotaBudget;

  constructor(question: ClusterQuestion, cluster: SchedulingCluster) {
    this.#cluster = cluster;
    this.#quotas = new QuotaBudget(cluster.inventory);
    this.#lose(question.lose);
    const increases = this.#scale(question).concat(question.add.map((template) => this.#add(template)));
    for (const [increase, grant] of this.#quotas.share(increases)) this.#apply(increase, grant);
  }

  get moves(): PodsToPlace[] {
    return Array.from(this.#pods, ([group, pods]) => ({ group, pods }));
  }

  #lose(steps: ClusterQuestion["lose"]): void {
    for (const { zone, node, step } of steps) {
      for (const host of this.#cluster.hosts) {
        if (zone === undefined ? host.node.name !== node : host.zone !== zone) continue;
        this.lost.add(host);
        this.matchedSteps.add(step);
      }
    }
    // A displaced pod is not charged to a quota, because the pod that it replaces was.
    for (const { group, pods } of displacedFrom([...this.lost])) {
      this.#request(group, pods);
      this.displaced += pods;
    }
  }

  #scale({ scale, takenOver }: ClusterQuestion): Increase[] {
    if (scale.length === 0 && takenOver.size === 0) return [];
    const increases: Increase[] = [];
    const { inventory } = this.#cluster;
    const mayHideAutoscalers =
      isUnread(inventory, horizontalAutoscaler) || inventory.coverage(horizontalAutoscaler).skipped;
    const autoscalers = groupBy(observed(inventory, horizontalAutoscaler) ?? [], ({ target }) => target?.name);

    for (const workload of scalableWorkloads(this.#cluster)) {
      const { ref, group, desired, scheduled, waiting, hasNoPod } = workload;
      const steps = scale.filter((step) => selects(step, workload));
      const extra = takenOver.get(refKey(ref)) ?? 0;
      if (steps.length === 0 && extra === 0) continue;
      for (const { step } of steps) this.matchedSteps.add(step);

      // The small margin keeps 10 × 1.1, which is a little over 11 in floating point, from rounding up to 12.
      const exact = steps.reduce((replicas, { factor }) => replicas * factor, desired + extra);
      const wanted = Math.min(MAX_REPLICAS, Math.ceil(exact - 1e-9));
      const { name = "", maxReplicas = wanted } = autoscalers.get(ref.name)?.find((one) => scales(one, ref)) ?? {};
      const existing = scheduled + waiting;
      const allowed = Math.min(wanted, maxReplicas);
      this.#doubt({
        autoscalers: mayHideAutoscalers,
        pod_template: hasNoPod,
        quotas: allowed > existing && this.#quotas.isUncertain(group.namespace, false),
      });
      increases.push({
        owner: { ref },
        group,
        namespace: group.namespace,
        charge: { requests: group.requests, limits: group.sample.limits },
        pods: Math.max(0, allowed - existing),
        wanted,
        scheduled,
        existing,
        autoscaler: allowed < wanted ? { name, max: allowed } : undefined,
      });
    }
    return increases;
  }

  #add(template: Template): Increase {
    const { inventory, hosts } = this.#cluster;
    const { kind, namespace, name = "(unnamed)" } = template;
    const owner = { ref: { group: template.group, kind, namespace, name }, planned: true as const };
    const profile = admit(template, this.#cluster);
    const group = newPodGroup(plannedPod({ name, ...profile }));
    const eligible =
      kind === "DaemonSet"
        ? eligibleHosts(profile, { remaining: hosts.filter((host) => !this.lost.has(host)) })
        : undefined;
    const wanted = eligible ? eligible.length : template.wanted;
    this.#doubt(unmodelledInPlacement(group.placement));
    this.#doubt({
      ...unmodelledInAdmission(template, inventory),
      quotas: this.#quotas.isUncertain(namespace, true),
      limit_ranges: limitRangeMayRefuse(template, inventory),
    });
    const charge = quotaChargeOf(template, profile, inventory);
    return { owner, group, namespace, charge, pods: wanted, wanted, scheduled: 0, existing: 0, eligible };
  }

  #apply(increase: Increase, { pods: created, quota }: QuotaGrant): void {
    const { owner, group, wanted, scheduled, existing, autoscaler, eligible } = increase;
    const replicas = Math.min(existing + created, autoscaler?.max ?? wanted);
    if (quota) this.capped.push({ ...owner, wanted, max: replicas, by: "quota", name: quota });
    else if (autoscaler) this.capped.push({ ...owner, wanted, by: "autoscaler", ...autoscaler });
    this.owners.set(group, owner);
    if (eligible) this.daemons.push({ group, pods: created, hosts: eligible.slice(0, created) });
    else this.#request(group, replicas - scheduled);
  }

  #request(group: PodGroup, pods: number): void {
    if (pods <= 0) return;
    this.#pods.set(group, (this.#pods.get(group) ?? 0) + pods);
    this.#doubt(unmodelledInPlacement(group.placement));
  }

  #doubt(flags: UnmodelledFlags): void {
    for (const [code, applies] of Object.entries(flags)) if (applies) Object.assign(this.unmodelled, { [code]: true });
  }
}

/** Kubernetes keeps a replica count in 32 bits. */
const MAX_REPLICAS = 2 ** 31 - 1;

function selects({ namespace, name, selector }: ScaleStep, { ref, labels, group }: ScalableWorkload): boolean {
  const inNamespace = namespace === undefined ? ref.namespace !== SYSTEM_NAMESPACE : ref.namespace === namespace;
  return (
    inNamespace &&
    (name === undefined || `/${ref.kind}/${ref.name}`.toLowerCase().endsWith(`/${name.toLowerCase()}`)) &&
    (hasLabels(labels, selector) || hasLabels(group.labels, selector))
  );
}
