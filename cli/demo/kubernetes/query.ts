import { isObject } from "../../../shared/lib/collections.ts";
import { apiVersionOf, type ResourceType } from "./catalog.ts";
import type { Manifest } from "./manifest.ts";

/** A read of one resource type. */
export interface Query {
  type: ResourceType;
  namespace?: string;
  parameters: URLSearchParams;
  metadataOnly: boolean;
}

/** Understands `=`, `==` and `!=`, on any field or label. */
export function filterOf({ namespace, parameters }: Query): (object: Manifest) => boolean {
  const fields = termsOf(parameters.get("fieldSelector"));
  const labels = termsOf(parameters.get("labelSelector"));
  return (object) =>
    (namespace === undefined || object.metadata.namespace === namespace) &&
    fields.every(({ key, accepts }) => accepts(fieldOf(object, key))) &&
    labels.every(({ key, accepts }) => accepts(object.metadata.labels?.[key]));
}

function termsOf(selector: string | null) {
  return (selector ? selector.split(",") : []).map((term) => {
    const [key = "", operator, wanted] = term.split(/(!=|==?)/);
    return { key, accepts: (value: unknown) => (String(value ?? "") === wanted) !== (operator === "!=") };
  });
}

const fieldOf = (object: unknown, path: string) =>
  path.split(".").reduce((value, key) => (isObject(value) ? value[key] : undefined), object);

export const present = ({ type, metadataOnly }: Query, object: Manifest): Manifest =>
  metadataOnly
    ? { kind: "PartialObjectMetadata", apiVersion: "meta.k8s.io/v1", metadata: object.metadata }
    : { ...object, apiVersion: apiVersionOf(type) };

const REASONS = {
  400: "BadRequest",
  401: "Unauthorized",
  403: "Forbidden",
  404: "NotFound",
  405: "MethodNotAllowed",
  410: "Expired",
};

/** Thrown to answer with a Status. */
export class StatusError extends Error {
  constructor(
    readonly code: keyof typeof REASONS,
    message: string,
    readonly details?: object,
  ) {
    super(message);
  }

  toJSON() {
    const { message, details, code } = this;
    return {
      kind: "Status",
      apiVersion: "v1",
      metadata: {},
      status: "Failure",
      message,
      reason: REASONS[code],
      details,
      code,
    };
  }
}
