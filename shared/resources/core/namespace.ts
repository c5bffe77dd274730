import * as z from "zod";
import { Metadata } from "../../kubernetes/object.ts";
import { healthy, progressing } from "../health.ts";
import { defineKind } from "../kind.ts";
import { optionalObject, optionalText } from "../wire.ts";

export const namespace = defineKind({
  group: "",
  kind: "Namespace",
  plural: "namespaces",
  versions: ["v1"],
  namespaced: false,
  schema: z.object({ metadata: Metadata, status: optionalObject({ phase: optionalText }) }),
  reduce: ({ status }) => ({ phase: status?.phase }),
  health: ({ phase }) => (phase === "Terminating" ? progressing("Being deleted") : healthy()),
  detail: ({ phase, labels }) => ({ phase, labels }),
});
