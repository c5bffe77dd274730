import type { Config } from "../../shared/config/config.ts";
import {
  document,
  ENGINE_APPLY_NOTE,
  engineSecretNote,
  engineService,
  engineTemplate,
  receiverFor,
  type SenderOptions,
  toYaml,
} from "./sender.ts";

/** An Application cut down to what is recorded, so that Helm values and plugin settings never leave the cluster. */
const BODY = `{{- $state := dig "status" "operationState" (dict) .app }}
{{- $sync := dig "operation" "sync" (dict) $state }}
{{- $result := dig "syncResult" (dict) $state }}
{{- $sources := list }}
{{- range $result.sources | default .app.spec.sources | default (list ($result.source | default .app.spec.source)) }}
  {{- $sources = append $sources (dict "repoURL" (regexReplaceAll "//[^/]*@|[?#].*" (.repoURL | default "") "//" | trimSuffix "//")) }}
{{- end }}
{{- $rollouts := list }}
{{- range $result.resources }}
  {{- if eq (.kind | default "") "Rollout" }}{{ $rollouts = append $rollouts (pick . "kind" "namespace" "name") }}{{ end }}
{{- end -}}
{
  "metadata": {{ pick .app.metadata "name" "namespace" "uid" | toJson }},
  "spec": { "destination": {{ toJson .app.spec.destination }}, "sources": {{ toJson $sources }} },
  "status": {
    "operationState": {
      "phase": {{ toJson $state.phase }},
      "message": {{ toJson $state.message }},
      "startedAt": {{ toJson $state.startedAt }},
      "finishedAt": {{ toJson $state.finishedAt }},
      "operation": {
        "initiatedBy": {{ dig "operation" "initiatedBy" nil $state | toJson }},
        "sync": {{ pick $sync "revision" "revisions" "dryRun" "resources" | toJson }}
      },
      "syncResult": {
        "revision": {{ toJson $result.revision }},
        "revisions": {{ toJson $result.revisions }},
        "resources": {{ toJson $rollouts }}
      }
    }
  }
}
`;

/**
 * The stock triggers fire once for each revision, so they miss a rollback and all but one sync of a multi-source
 * application. These fire once for each operation.
 */
const oncePer = "app.status?.operationState?.startedAt";
const send = ["fleetlamp"];
const FINISHED = "app.status?.operationState?.phase in ['Succeeded', 'Failed', 'Error']";

const ON_START = [{ when: "app.status?.operationState?.phase == 'Running'", oncePer, send }];
// A failed send is repeated only without `oncePer`, and a sync too quick to be seen running is caught only with it.
const ON_FINISH = [
  { when: FINISHED, oncePer, send },
  { when: FINISHED, send },
];

export function argocdManifest(config: Config, options: SenderOptions): string {
  const { name, address, notes } = receiverFor("argocd", config, options);
  const namespace = options.namespace ?? "argocd";
  return document(
    [
      "Argo CD Notifications: report the start and the end of every sync to Fleetlamp.",
      ...notes,
      engineSecretNote(name, namespace, "argocd-notifications-secret"),
      ENGINE_APPLY_NOTE,
    ],
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "argocd-notifications-cm", namespace },
      data: {
        "service.webhook.fleetlamp": engineService(address),
        "template.fleetlamp": engineTemplate(BODY),
        "trigger.fleetlamp-started": toYaml(ON_START),
        "trigger.fleetlamp-finished": toYaml(ON_FINISH),
        subscriptions: toYaml([{ recipients: ["fleetlamp"], triggers: ["fleetlamp-started", "fleetlamp-finished"] }]),
      },
    },
  );
}
