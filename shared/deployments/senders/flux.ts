import * as z from "zod";
import { helmRelease } from "../../resources/flux/helm-release.ts";
import { kustomization } from "../../resources/flux/kustomization.ts";
import { type Kind, type ResourceRecord, refOf } from "../../resources/kind.ts";
import { safeMessage } from "../../resources/redact.ts";
import { optionalText } from "../../resources/wire.ts";
import { managerLink, type Report } from "../event.ts";
import { Name, parse, Timestamp, timeOf } from "./wire.ts";

const KINDS = [kustomization, helmRelease];

const FluxEvent = z.compile(
  z.object({
    involvedObject: z.object({ kind: Name, name: Name, namespace: optionalText, uid: optionalText }),
    severity: Name,
    timestamp: Timestamp,
    reason: optionalText,
    message: safeMessage,
    metadata: z.record(z.string(), z.string()).nullish(),
  }),
);
type FluxEvent = z.infer<typeof FluxEvent>;

export function fluxWebhook(body: unknown): Report[] {
  const event = parse(FluxEvent, body);
  const kind = KINDS.find(({ kind }) => kind === event.involvedObject.kind);
  // The controller strips its prefix from each key, though the documentation's example has it.
  const { revision = event.metadata?.[`${kind?.group}/revision`], cluster } = event.metadata ?? {};
  if (!kind || !revision || isUnrelated(event.reason)) return [];

  const phase = phaseOf(event);
  return [
    {
      ...aboutFlux(kind, event.involvedObject, revision),
      destination: cluster ? { name: cluster } : undefined,
      phase,
      at: timeOf(event.timestamp),
      helm: kind === helmRelease ? helmStep(event) : undefined,
      message: phase === "failed" ? event.message : undefined,
    },
  ];
}

export const aboutFlux = (kind: Kind, object: ResourceRecord, revision: string) => ({
  source: "flux" as const,
  ref: refOf(kind, object),
  uid: object.uid,
  // Older controllers wrote branch/commit, and an upgrade of Flux is not a deployment.
  revisions: [revision.replace(/\/([\da-f]{40})$/, "@sha1:$1")],
  ties: [managerLink(kind.kind, object.name)],
});

/** Flux labels all that it applies with the name of what applied it. */
export const fluxManagersOf = ({ labels }: ResourceRecord): string[] =>
  KINDS.flatMap(({ group, kind }) => {
    const name = labels?.[`${group}/name`];
    return name ? [managerLink(kind, name)] : [];
  });

/** Reasons about waiting, drift or clean-up say nothing of whether a revision was deployed. */
export const isUnrelated = (reason = ""): boolean =>
  /^(DependencyNotReady|HealthCheckCanceled|RollbackFailed|HelmChart|Drift|Uninstall)/.test(reason);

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
