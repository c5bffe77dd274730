import * as z from "zod";
import { Metadata, WireResourceList } from "../../kubernetes/object.ts";
import { healthy } from "../health.ts";
import { defineKind } from "../kind.ts";

const Limit = z.object({ type: z.string(), defaultRequest: WireResourceList.optional() });

/** Decides what a container that asks for nothing will request. */
export const limitRange = defineKind({
  group: "",
  kind: "LimitRange",
  plural: "limitranges",
  versions: ["v1"],
  namespaced: true,
  internal: true,
  schema: z.object({ metadata: Metadata, spec: z.object({ limits: z.array(Limit).optional() }).optional() }),
  reduce: ({ spec }) => ({
    defaultRequest: spec?.limits?.findLast(({ type }) => type === "Container")?.defaultRequest,
  }),
  health: () => healthy(),
  detail: ({ defaultRequest }) => ({ defaultRequest }),
});
