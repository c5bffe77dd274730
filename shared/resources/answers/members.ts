import { groupBy } from "../../collections.ts";
import { type ResourceRef, refKey } from "../../kubernetes/object.ts";
import { hasLabels, matchesSelector } from "../../kubernetes/selectors.ts";
import { sigApplication } from "../alauda/application.ts";
import { argoApplication } from "../argo/application.ts";
import { helmRelease } from "../flux/helm-release.ts";
import { kustomization } from "../flux/kustomization.ts";
import { Health, missing } from "../health.ts";
import type { Inventory } from "../inventory.ts";
import { type Kind, kindKey, type Managed, refOf } from "../kind.ts";
import { velaApplication } from "../vela/application.ts";
import { hasRecords } from "./freshness.ts";
import { inNamespace } from "./in-namespace.ts";
import { type Found, listable } from "./list.ts";

/** An object that its owner declares, and that was not read here. */
export interface Declared {
  ref: ResourceRef;
  health?: Health;
  message?: string;
}

/** Whether an Argo CD destination is the cluster being read. */
export type IsHere = (destination: Managed["destination"]) => boolean;

/** Finds what an object owns directly: by owner reference, or by its GitOps tool's own bookkeeping. */
export function memberFinder(inventory: Inventory, isHere: IsHere): (owner: Found) => (Found | Declared)[] {
  const kinds = listable(inventory).filter((kind) => hasRecords(kind, inventory));
  const everything = (namespace?: string): Found[] =>
    kinds.flatMap((kind) =>
      (namespace ? inNamespace(kind, namespace, inventory) : inventory.list(kind)).map((record) => ({ kind, record })),
    );

  const byOwner = new Map<string | undefined, Map<string | undefined, Found[]>>();
  function owned({ kind, record: { namespace, name, uid } }: Found): Found[] {
    const index = byOwner.get(namespace) ?? groupBy(everything(namespace), ({ record }) => record.owner?.name);
    byOwner.set(namespace, index);
    // A namesake that replaced the owner has another uid, and inherits nothing.
    return (index.get(name) ?? []).filter(
      ({ record: { owner } }) => owner && kindKey(owner) === kindKey(kind) && (!uid || !owner.uid || owner.uid === uid),
    );
  }

  function resolve(declared: Declared): Found | Declared {
    const { ref } = declared;
    const kind = kinds.find((candidate) => kindKey(candidate) === kindKey(ref));
    if (!kind) return declared;
    const record = inventory.get(kind, ref.name, ref.namespace) ?? inventory.get(kind, ref.name);
    return record ? { kind, record } : { ref, ...missing("It is declared, but does not exist") };
  }

  function managed({ kind, record: { name, namespace = "" } }: Found): (Found | Declared)[] {
    if (kind === argoApplication) {
      const { resources = [], destination = {} } = inventory.get(argoApplication, name, namespace) ?? {};
      const declared = resources
        .filter(({ hook }) => !hook)
        .map(({ group, kind, namespace, name, health, message }) => ({
          ref: { group, kind, namespace, name },
          health: Health.safeParse(health).data,
          message,
        }));
      return isHere(destination) ? declared.map(resolve) : declared;
    }
    if (kind === velaApplication) {
      return (inventory.get(velaApplication, name, namespace)?.applied ?? []).map((ref) => resolve({ ref }));
    }
    if (kind === sigApplication) {
      const { selector, componentKinds = [] } = inventory.get(sigApplication, name, namespace)?.spec ?? {};
      const isComponent = (of: Kind) => componentKinds.some((component) => component.kind === of.kind);
      return everything(namespace).filter(
        (found) => isComponent(found.kind) && matchesSelector(found.record.labels, selector),
      );
    }
    return kind === kustomization || kind === helmRelease ? labelledByFlux(kind.group, name, namespace) : [];
  }

  function labelledByFlux(group: string, name: string, namespace: string): Found[] {
    const wanted = { [`${group}/name`]: name, [`${group}/namespace`]: namespace };
    return kinds.flatMap((kind) =>
      inventory
        .list(kind)
        // A controller may copy its labels to what it owns, which is then reached through that controller.
        .filter(({ labels, owner }) => !owner?.controller && hasLabels(labels, wanted))
        .map((record) => ({ kind, record })),
    );
  }

  return (owner) => [...managed(owner), ...owned(owner)];
}

export const keyOfMember = (member: Found | Declared): string =>
  refKey("ref" in member ? member.ref : refOf(member.kind, member.record));
