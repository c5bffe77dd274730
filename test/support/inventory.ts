import { groupOf } from "../../shared/kubernetes/object.ts";
import { sortBy } from "../../shared/lib/collections.ts";
import { createInventory, recordKey } from "../../shared/resources/inventory.ts";
import { KINDS } from "../../shared/resources/registry.ts";

/** Reads a manifest as the collector would, through JSON as it is stored. */
export function recordOf(kind, object) {
  const record = kind.read(object, object.apiVersion?.split("/").at(-1));
  if (!record) throw new Error(`Not a valid ${kind.kind}: ${JSON.stringify(object)}`);
  return JSON.parse(JSON.stringify(record));
}

/**
 * An inventory of whole manifests. `coverage` overrides a kind's by its name: `{ Pod: { state: "denied" } }`.
 * A custom resource with no object is absent, as on a cluster that lacks its definition.
 */
export function inventoryOf(objects, coverage = {}, kinds = KINDS) {
  const ofKind = (kind) =>
    objects.filter((object) => object.kind === kind.kind && groupOf(object.apiVersion) === kind.group);
  const coverageOf = (kind) => {
    const found = ofKind(kind);
    const served = found.length > 0 || /^$|^\w+$|^(networking|coordination)\.k8s\.io$/.test(kind.group);
    const version = found[0]?.apiVersion.split("/").at(-1) ?? kind.versions[0];
    return {
      ...(served ? { state: "available", version, count: found.length } : { state: "absent" }),
      ...coverage[kind.kind],
    };
  };
  const load = (kind) =>
    coverageOf(kind).state === "available"
      ? sortBy(
          ofKind(kind).map((object) => recordOf(kind, object)),
          recordKey,
        )
      : [];
  return createInventory(kinds, coverageOf, load);
}
