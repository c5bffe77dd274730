import * as z from "zod";
import { Metadata } from "../kubernetes/object.ts";
import { healthy } from "./health.ts";
import { defineKind } from "./kind.ts";

/** The cluster autoscaler's report on its groups: the only ConfigMap that is ever read. */
export const autoscalerStatus = defineKind({
  group: "",
  kind: "ConfigMap",
  plural: "configmaps",
  versions: ["v1"],
  namespaced: true,
  only: { namespace: "kube-system", name: "cluster-autoscaler-status" },
  internal: true,
  schema: z.object({ metadata: Metadata, data: z.object({ status: z.string().optional() }).optional() }),
  reduce: ({ data }) => ({ report: data?.status ?? "" }),
  health: () => healthy(),
  detail: () => ({}),
});
