import type { Config } from "../../shared/config/config.ts";
import { document } from "./document.ts";
import { receiverFor, type SenderOptions } from "./sender.ts";

const API_VERSION = "notification.toolkit.fluxcd.io/v1beta3";

export function fluxManifest(config: Config, options: SenderOptions): string {
  const { name, address, notes } = receiverFor("flux", config, options);
  const namespace = options.namespace ?? "flux-system";
  const metadata = { name: "fleetlamp", namespace };
  return document(
    [
      "Flux: report what Kustomizations and HelmReleases apply to Fleetlamp.",
      ...notes,
      [
        `Give the controller the secret of the webhook "${name}", from $SECRET in your shell:`,
        `  kubectl -n ${namespace} create secret generic fleetlamp-webhook --from-literal=token="$SECRET"`,
      ].join("\n"),
      `The Alert covers objects in ${namespace}. For another namespace, repeat its eventSources with "namespace: NAME".`,
    ],
    {
      apiVersion: API_VERSION,
      kind: "Provider",
      metadata,
      spec: { type: "generic-hmac", address, secretRef: { name: "fleetlamp-webhook" } },
    },
    {
      apiVersion: API_VERSION,
      kind: "Alert",
      metadata,
      spec: {
        providerRef: { name: "fleetlamp" },
        eventSeverity: "info",
        eventSources: ["Kustomization", "HelmRelease"].map((kind) => ({ kind, name: "*" })),
      },
    },
  );
}
