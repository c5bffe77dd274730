import * as z from "zod";
import { Metadata } from "../kubernetes/object.ts";
import { parseTime, SECOND } from "../lib/time.ts";
import { healthy } from "./health.ts";
import { defineKind } from "./kind.ts";

/** Shows whether the controller manager runs. When it stops, every status freezes, usually at "all available". */
export const controllerLease = defineKind({
  group: "coordination.k8s.io",
  kind: "Lease",
  plural: "leases",
  versions: ["v1"],
  namespaced: true,
  only: { namespace: "kube-system", name: "kube-controller-manager" },
  ephemeral: true,
  internal: true,
  schema: z.object({
    metadata: Metadata,
    spec: z.object({ renewTime: z.string().optional(), leaseDurationSeconds: z.number().optional() }),
  }),
  reduce({ spec }) {
    const renewedAt = parseTime(spec.renewTime);
    return { expiresAt: renewedAt && renewedAt + (spec.leaseDurationSeconds ?? 15) * SECOND };
  },
  health: () => healthy(),
  detail: ({ expiresAt }) => ({ expiresAt }),
});
