import { type ResourceRef, refKey } from "../../kubernetes/object.ts";
import { hasLabels, matchesSelector } from "../../kubernetes/selectors.ts";
import { groupBy } from "../../lib/collections.ts";
import { sigApplication } from "../alauda/application.ts";
import { argoApplication } from "../argo/application.ts";
import { helmRelease } from "../flux/helm-release.ts";
import { kustomization } from "../flux/kustomization.ts";
import { Health, missing } from "../health.ts";
import { type Inventory, inNamespace } from "../inventory.ts";
import { type Kind, kindKey, type Managed, type ResourceRecord, refOf } from "../kind.ts";
import { KINDS } from "../registry.ts";
import { velaApplication } from "../vela/application.ts";
import { hasRecords } from "./freshness.ts";
import { type Found, listable } from "./list.ts";

/** An object that its owner declares, and that was not read here. */
interface Declared {
  ref: ResourceRef;
  health?: Health;
  message?: string;
}
type Owned = Found | Declared;

/** Whether an Argo CD destination is the cluster being read. */
export type IsHere = (destination: Managed["destination"]) => boolean;

export const keyOfMember = (member: Owned): string =>
  refKey("ref" in member ? member.ref : refOf(member.kind, member.record));

/** Finds what an object owns directly: by owner reference, or by its GitOps tool's own bookkeeping. */
export class MemberFinder {
  private readonly kinds: Kind[];
  private readonly byOwnerName = new Map<string | undefined, Map<string | undefined, Found[]>>();
  private appliedByFlux?: Found[];

  constructor(
    private readonly inventory: Inventory,
    private readonly isHere: IsHere,
  ) {
    this.kinds = listable(inventory).filter((kind) => hasRecords(kind, inventory));
  }

  membersOf(owner: Found): Owned[] {
    return [...this.managedBy(owner), ...this.referringTo(owner)];
  }

  private referringTo({ kind, record: { namespace, name, uid } }: Found): Found[] {
    // An object that was recreated under the owner's name has another uid, and does not own these.
    return (this.ownersIn(namespace).get(name) ?? []).filter(
      ({ record: { owner } }) => owner && kindKey(owner) === kindKey(kind) && (!uid || !owner.uid || owner.uid === uid),
    );
  }

  /**
   * Indexes the objects in a namespace by their owner's name. A cluster-scoped owner can own objects in any namespace,
   * and a kind from the config may be cluster-scoped.
   */
  private ownersIn(namespace: string | undefined) {
    const known = this.byOwnerName.get(namespace);
    if (known) return known;
    const mayOwn = new Set(
      this.kinds.filter((kind) => namespace || !kind.namespaced || !KINDS.includes(kind)).map(kindKey),
    );
    const owned = this.search(namespace, ({ owner }) => owner !== undefined && mayOwn.has(kindKey(owner)));
    const index = groupBy(owned, ({ record }) => record.owner?.name);
    this.byOwnerName.set(namespace, index);
    return index;
  }

  private managedBy({ kind, record }: Found): Owned[] {
    if (kind === argoApplication) return this.syncedBy(record);
    if (kind === velaApplication) {
      return (this.inventory.get(velaApplication, record.name, record.namespace)?.applied ?? []).map((ref) =>
        this.resolve({ ref }),
      );
    }
    if (kind === sigApplication) {
      const { selector, componentKinds = [] } =
        this.inventory.get(sigApplication, record.name, record.namespace)?.spec ?? {};
      const selected = this.search(record.namespace, ({ labels }) => matchesSelector(labels, selector));
      return selected.filter((found) => componentKinds.some((component) => component.kind === found.kind.kind));
    }
    if (kind !== kustomization && kind !== helmRelease) return [];
    this.appliedByFlux ??= this.search(undefined, isAppliedByFlux);
    const mark = { [`${kind.group}/name`]: record.name, [`${kind.group}/namespace`]: record.namespace ?? "" };
    return this.appliedByFlux.filter((found) => hasLabels(found.record.labels, mark));
  }

  private syncedBy(application: ResourceRecord): Owned[] {
    const { resources = [], destination = {} } =
      this.inventory.get(argoApplication, application.name, application.namespace) ?? {};
    const declared = resources
      .filter(({ hook }) => !hook)
      .map(({ group, kind, namespace, name, health, message }) => ({
        ref: { group, kind, namespace, name },
        health: Health.safeParse(health).data,
        message,
      }));
    return this.isHere(destination) ? declared.map((member) => this.resolve(member)) : declared;
  }

  private resolve(declared: Declared): Owned {
    const { ref } = declared;
    const kind = this.kinds.find((candidate) => kindKey(candidate) === kindKey(ref));
    if (!kind) return declared;
    // A manifest may give a namespace to an object of a kind that has none.
    const record = this.inventory.get(kind, ref.name, ref.namespace) ?? this.inventory.get(kind, ref.name);
    return record ? { kind, record } : { ref, ...missing("It is declared, but does not exist") };
  }

  private search(namespace: string | undefined, wanted: (record: ResourceRecord) => boolean): Found[] {
    const found: Found[] = [];
    for (const kind of this.kinds) {
      for (const record of inNamespace(kind, namespace, this.inventory))
        if (wanted(record)) found.push({ kind, record });
    }
    return found;
  }
}

/**
 * Controllers may copy Flux's labels to the objects that they create. Those are listed under their controller instead.
 */
const isAppliedByFlux = ({ labels = {}, owner }: ResourceRecord) =>
  !owner?.controller && [kustomization, helmRelease].some(({ group }) => `${group}/name` in labels);
