import type { Config } from "../../shared/config/config.ts";
import { notificationsManifest } from "./argo-notifications.ts";
import type { SenderOptions } from "./sender.ts";

/** A Rollout cut down to what is recorded, so that its pods' environment never leaves the cluster. */
const BODY = `{{- $metadata := .rollout.metadata }}
{{- $containers := list }}
{{- range dig "spec" "template" "spec" "containers" (list) .rollout }}
  {{- $containers = append $containers (pick . "image") }}
{{- end -}}
{
  "metadata": {
    "name": {{ toJson $metadata.name }},
    "namespace": {{ toJson $metadata.namespace }},
    "uid": {{ toJson $metadata.uid }},
    "generation": {{ toJson $metadata.generation }},
    "labels": {{ toJson $metadata.labels }},
    "annotations": {{ pick ($metadata.annotations | default (dict)) "rollout.argoproj.io/revision" "argocd.argoproj.io/tracking-id" | toJson }}
  },
  "spec": { "template": { "spec": { "containers": {{ toJson $containers }} } } },
  "status": {{ toJson .rollout.status }}
}
`;

/**
 * The stock triggers send from inside a reconciliation, with a status that may predate the event, and never try
 * again. A condition is judged on the stored object, and a failed send is repeated for as long as it holds.
 */
const TRIGGER = [
  ...["Progressing", "Paused", "Healthy", "Degraded"].map((phase) => ({ when: `rollout.status?.phase == '${phase}'` })),
  // An update that replaces one in progress changes no phase.
  {
    when: "rollout.status?.phase == 'Progressing'",
    oncePer: "rollout.status.currentPodHash",
  },
];

const CONTROLLER = {
  type: "rollouts" as const,
  purpose: "Argo Rollouts: report each change of a Rollout's phase to Fleetlamp.",
  namespace: "argo-rollouts",
  configMap: "argo-rollouts-notification-configmap",
  secret: "argo-rollouts-notification-secret",
  body: BODY,
  triggers: { fleetlamp: TRIGGER },
};

export const rolloutsManifest = (config: Config, options: SenderOptions): string =>
  notificationsManifest(CONTROLLER, config, options);
