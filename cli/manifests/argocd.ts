import type { Config } from "../../shared/config/config.ts";
import { WORKLOAD_KINDS } from "../../shared/deployments/senders/argocd.ts";
import { notificationsManifest } from "./argo-notifications.ts";
import type { SenderOptions } from "./sender.ts";

/** An Application cut down to what is recorded, so that Helm values and plugin settings never leave the cluster. */
const BODY = `{{- $state := dig "status" "operationState" (dict) .app }}
{{- $operation := $state.operation | default (dict) }}
{{- $result := $state.syncResult | default (dict) }}
{{- $spec := .app.spec | default (dict) }}
{{- $sources := list }}
{{- range $result.sources | default $spec.sources | default (list ($result.source | default $spec.source | default (dict))) }}
  {{- $url := regexReplaceAll "//.*@" (.repoURL | default "" | splitList "?" | first) "//" }}
  {{- $sources = append $sources (dict "repoURL" $url) }}
{{- end }}
{{- $workloads := list }}
{{- range $result.resources }}
  {{- if has .kind (list ${WORKLOAD_KINDS.map((kind) => `"${kind}"`).join(" ")}) }}
    {{- $workloads = append $workloads (pick . "kind" "namespace" "name") }}
  {{- end }}
{{- end }}
{{- $sync := pick ($operation.sync | default (dict)) "revision" "revisions" "dryRun" "resources" }}
{{- $lean := pick $state "phase" "message" "startedAt" "finishedAt" }}
{{- $_ := set $lean "operation" (set (pick $operation "initiatedBy") "sync" $sync) }}
{{- $_ := set $lean "syncResult" (set (pick $result "revision" "revisions") "resources" $workloads) -}}
{
  "metadata": {{ pick (.app.metadata | default (dict)) "name" "namespace" "uid" | toJson }},
  "spec": {{ set (pick $spec "destination") "sources" $sources | toJson }},
  "status": { "operationState": {{ toJson $lean }} }
}
`;

/**
 * The stock triggers fire once for each revision, so they miss a rollback and all but one sync of a multi-source
 * application. These fire once for each operation.
 */
const oncePer = "app.status?.operationState?.startedAt";
const FINISHED = "app.status?.operationState?.phase in ['Succeeded', 'Failed', 'Error']";

const ON_START = [{ when: "app.status?.operationState?.phase == 'Running'", oncePer }];
// A failed send is repeated only without `oncePer`, and a sync too quick to be seen running is caught only with it.
const ON_FINISH = [{ when: FINISHED, oncePer }, { when: FINISHED }];

const CONTROLLER = {
  type: "argocd" as const,
  purpose: "Argo CD Notifications: report the start and the end of every sync to Fleetlamp.",
  namespace: "argocd",
  configMap: "argocd-notifications-cm",
  labels: {
    "app.kubernetes.io/component": "notifications-controller",
    "app.kubernetes.io/name": "argocd-notifications-controller",
    "app.kubernetes.io/part-of": "argocd",
  },
  secret: "argocd-notifications-secret",
  body: BODY,
  triggers: { "fleetlamp-started": ON_START, "fleetlamp-finished": ON_FINISH },
};

export const argocdManifest = (config: Config, options: SenderOptions): string =>
  notificationsManifest(CONTROLLER, config, options);
