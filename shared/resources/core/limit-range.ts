import * as z from "zod";
import { Metadata, WireResourceList } from "../../kubernetes/object.ts";
import { healthy } from "../health.ts";
import { defineKind } from "../kind.ts";

const amounts = WireResourceList.optional();
const Limit = z.object({
  type: z.string(),
  default: amounts,
  defaultRequest: amounts,
  min: amounts,
  max: amounts,
  maxLimitRequestRatio: amounts,
});

/** A LimitRange gives default requests to containers that set none. */
export const limitRange = defineKind({
  group: "",
  kind: "LimitRange",
  plural: "limitranges",
  versions: ["v1"],
  namespaced: true,
  internal: true,
  schema: z.object({ metadata: Metadata, spec: z.object({ limits: z.array(Limit).optional() }).optional() }),
  reduce({ spec: { limits = [] } = {} }) {
    const container = limits.findLast(({ type }) => type === "Container");
    return {
      defaultRequest: container?.defaultRequest,
      defaultLimit: container?.default,
      hasBounds: limits.some(({ min, max, maxLimitRequestRatio }) => min ?? max ?? maxLimitRequestRatio),
    };
  },
  health: () => healthy(),
  detail: ({ defaultRequest }) => ({ defaultRequest }),
});
