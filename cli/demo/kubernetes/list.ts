import { kindKey } from "../../../shared/resources/kind.ts";
import { apiVersionOf, isAggregated, isCustom } from "./catalog.ts";
import { filterOf, present, type Query, StatusError } from "./query.ts";
import type { ObjectStore } from "./store.ts";

/** One page. Every page of a list shows the revision of the first. */
export function list(store: ObjectStore, query: Query) {
  const { type, parameters, metadataOnly } = query;
  const { revision, start } = positionOf(store, parameters.get("continue"));
  const all = store.snapshot(kindKey(type), revision).filter(filterOf(query));
  const end = start + ((!isAggregated(type) && Number(parameters.get("limit"))) || all.length);

  const items = all.slice(start, end).map((object) => {
    const { apiVersion, kind, ...bare } = present(query, object);
    return metadataOnly || isCustom(type) ? { apiVersion, kind, ...bare } : bare;
  });
  const rest = end < all.length && { continue: btoa(`${revision}:${end}`), remainingItemCount: all.length - end };
  return {
    kind: metadataOnly ? "PartialObjectMetadataList" : `${type.kind}List`,
    apiVersion: metadataOnly ? "meta.k8s.io/v1" : apiVersionOf(type),
    metadata: isAggregated(type) ? {} : { resourceVersion: String(revision), ...rest },
    items,
  };
}

function positionOf(store: ObjectStore, token: string | null) {
  if (!token) return { revision: store.revision, start: 0 };
  const match = /^(\d+):(\d+)$/.exec(Buffer.from(token, "base64").toString());
  if (!match) throw new StatusError(400, "invalid continue token");
  const revision = Number(match[1]);
  if (revision < store.oldest || revision > store.revision) throw new StatusError(410, "The continue token is too old");
  return { revision, start: Number(match[2]) };
}
