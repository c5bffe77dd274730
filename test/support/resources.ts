import { expect } from "vitest";
import { groupOf } from "../../shared/kubernetes/object.ts";
import { DETAIL_MODELS } from "../../shared/resources/answers/detail.ts";
import { healthOf, kindKey } from "../../shared/resources/kind.ts";
import { findKinds, kindsWith } from "../../shared/resources/registry.ts";
import { inventoryOf, recordOf } from "./inventory.ts";

export const NOW = Date.parse("2027-03-10T12:00:00Z");
const KINDS = kindsWith([{ group: "example.com", kind: "Widget" }]);

/** A builder of one kind's manifests, named shop/web unless `metadata` says otherwise. */
export const manifestsOf =
  (apiVersion, kind, defaults = {}) =>
  (spec?, status?, metadata?) => ({
    apiVersion,
    kind,
    metadata: { name: "web", namespace: "shop", generation: 2, ...metadata },
    spec: { ...defaults, ...spec },
    status,
  });

/** `conditions("Ready=False/Timeout@2")` has that type, status, reason and observed generation. */
export const conditions = (...texts) => ({
  conditions: texts.map((text) => {
    const [, type, status, reason, generation] = /^(\w+)=(\w+)(?:\/(\w+))?(?:@(\d+))?$/.exec(text);
    return { type, status, reason, observedGeneration: generation && Number(generation) };
  }),
});

export function read(object) {
  const [kind] = findKinds(KINDS, { group: groupOf(object.apiVersion), kind: object.kind });
  return { kind, record: recordOf(kind, object) };
}

export function verdictOf(object) {
  const { kind, record } = read(object);
  return healthOf(kind, record);
}

export function detailOf(object, others = [], coverage = {}) {
  const { kind, record } = read(object);
  const detail = JSON.parse(
    JSON.stringify(kind.detail(record, inventoryOf([object, ...others], coverage, KINDS), NOW)),
  );
  // Parsing strips a field that the published model lacks, so equality checks the contract in both directions.
  const model = DETAIL_MODELS.get(kindKey(kind));
  if (model) expect(model.parse(detail)).toEqual(detail);
  return detail;
}

export function readingOf(objects, coverage = {}) {
  return { inventory: inventoryOf(objects, coverage, KINDS), now: NOW, staleAfter: 300_000 };
}
