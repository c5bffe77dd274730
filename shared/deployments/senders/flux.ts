import * as z from "zod";
import { managerTie, type Report } from "../event.ts";
import { cleanMessage } from "../redact.ts";
import { Identity, Message, maybe, Name, Text, Timestamp } from "./wire.ts";

export const FLUX_GROUPS = { Kustomization: "kustomize.toolkit.fluxcd.io", HelmRelease: "helm.toolkit.fluxcd.io" };
type FluxKind = keyof typeof FLUX_GROUPS;

export const aboutFlux = (kind: FluxKind, { name, namespace, uid }: z.infer<typeof Identity>, revision: string) => ({
  source: "flux" as const,
  ref: { group: FLUX_GROUPS[kind], kind, namespace, name },
  uid,
  // Older controllers wrote branch/commit, and an upgrade of Flux is not a deployment.
  revisions: [revision.slice(0, 2048).replace(/\/([\da-f]{40})$/, "@sha1:$1")],
  ties: [managerTie(kind, name)],
});

/** Reasons that speak of waiting, drift or clean-up, and not of how a revision fared. */
export const isAside = (reason = ""): boolean =>
  /^(DependencyNotReady|HealthCheckCanceled|RollbackFailed|HelmChart|Drift|Uninstall)/.test(reason);

const FluxEvent = z.object({
  involvedObject: Identity.extend({ kind: Name }),
  severity: Name,
  timestamp: Timestamp.pipe(z.number("is needed, because events arrive out of order")),
  reason: Text,
  message: Message,
  metadata: maybe(z.record(z.string(), z.string())),
});
type FluxEvent = z.infer<typeof FluxEvent>;

export const FluxBody = FluxEvent.transform((event): Report[] => {
  const { kind } = event.involvedObject;
  if (kind !== "Kustomization" && kind !== "HelmRelease") return [];
  // The controller strips its prefix from each key, though the documentation's example has it.
  const { revision = event.metadata?.[`${FLUX_GROUPS[kind]}/revision`], cluster } = event.metadata ?? {};
  if (!revision || isAside(event.reason)) return [];

  const phase = phaseOf(event);
  return [
    {
      ...aboutFlux(kind, event.involvedObject, revision),
      destination: cluster ? { name: cluster.slice(0, 253) } : undefined,
      phase,
      at: event.timestamp,
      helm: kind === "HelmRelease" ? helmStep(event) : undefined,
      message: phase === "failed" ? cleanMessage(event.message) : undefined,
    },
  ];
});

function phaseOf({ severity, reason = "", message = "" }: FluxEvent): Report["phase"] {
  if (severity === "error" || reason.endsWith("Failed")) return "failed";
  // The first Helm controllers gave the severity as the reason.
  return reason.endsWith("Succeeded") || (reason === "info" && /\bsucceeded\b/.test(message)) ? "succeeded" : "running";
}

function helmStep({ reason = "", message = "" }: FluxEvent): Report["helm"] {
  // A rollback's message names the release that it returns to, and not the one that it makes.
  if (reason.startsWith("Rollback")) return { action: "rollback" };
  const version = /\.v(\d{1,9}) with chart /.exec(message)?.[1];
  const action = reason.startsWith("Test") ? "test" : /^(Install|Upgrade)/.test(reason) ? "release" : undefined;
  return { action, version: version === undefined ? undefined : Number(version) };
}
