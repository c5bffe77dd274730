import * as z from "zod";
import { type Kind, kindKey, type ResourceRecord } from "../resources/kind.ts";
import type { Report } from "./event.ts";
import { PolledApplication } from "./senders/argocd.ts";
import { FLUX_GROUPS } from "./senders/flux.ts";
import { PolledHelmRelease, PolledKustomization } from "./senders/flux-status.ts";
import { PolledRollout } from "./senders/rollouts.ts";

const READERS = new Map<string, z.ZodType<Report[]>>([
  ["argoproj.io/Application", z.compile(PolledApplication)],
  ["argoproj.io/Rollout", z.compile(PolledRollout)],
  [`${FLUX_GROUPS.Kustomization}/Kustomization`, z.compile(PolledKustomization)],
  [`${FLUX_GROUPS.HelmRelease}/HelmRelease`, z.compile(PolledHelmRelease)],
]);

export type DeployingRecord = ResourceRecord & { reports?: Report[] };

export const isDeploying = (kind: Kind): kind is Kind<DeployingRecord> => READERS.has(kindKey(kind));

/** Makes a kind's records carry what the object says of its deployments, read by the same code as its webhooks. */
export function withDeployments(kind: Kind): Kind {
  const reader = READERS.get(kindKey(kind));
  if (!reader) return kind;
  return {
    ...kind,
    journaled: true,
    read(object, version): DeployingRecord | undefined {
      const record = kind.read(object, version);
      return record && { ...record, reports: reader.safeParse(object).data };
    },
  };
}
