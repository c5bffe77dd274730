import type { Config } from "../../shared/config/config.ts";
import { document, toYaml } from "./document.ts";
import { receiverFor, type SenderOptions } from "./sender.ts";

/** Argo CD and Argo Rollouts share one notifications engine, and differ only in these. */
interface Controller {
  type: "argocd" | "rollouts";
  purpose: string;
  namespace: string;
  configMap: string;
  /** Those of the stock ConfigMap. They are repeated here, because `kubectl apply` would otherwise remove them. */
  labels?: Record<string, string>;
  secret: string;
  body: string;
  triggers: Record<string, { when: string; oncePer?: string }[]>;
}

const NAME = "fleetlamp";
const SECRET_KEY = "fleetlamp-token";

export function notificationsManifest(controller: Controller, config: Config, options: SenderOptions): string {
  const { type, purpose, configMap, labels, body, triggers } = controller;
  const { name, address, notes } = receiverFor(type, config, options);
  const namespace = options.namespace ?? controller.namespace;
  const settings = {
    [`service.webhook.${NAME}`]: {
      url: address,
      headers: [
        { name: "Authorization", value: `Bearer $${SECRET_KEY}` },
        { name: "Content-Type", value: "application/json" },
      ],
      // The controller retries inside its only worker, so each retry delays everyone else's notifications.
      retryMax: 1,
    },
    // Without `method`, the engine sends a GET.
    [`template.${NAME}`]: { webhook: { [NAME]: { method: "POST", body } } },
    ...Object.fromEntries(
      Object.entries(triggers).map(([trigger, conditions]) => [
        `trigger.${trigger}`,
        conditions.map((condition) => ({ ...condition, send: [NAME] })),
      ]),
    ),
    subscriptions: [{ recipients: [NAME], triggers: Object.keys(triggers) }],
  };
  const caution = cautionFor(namespace, controller);
  options.warn?.(caution);
  return document([purpose, caution, ...notes, ...steps(name, namespace, controller)], {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: configMap, namespace, labels },
    data: Object.fromEntries(Object.entries(settings).map(([key, value]) => [key, toYaml(value)])),
  });
}

const cautionFor = (namespace: string, { configMap }: Controller): string =>
  [
    `Warning: ${configMap} also holds your other notification settings, and \`kubectl apply\` deletes`,
    "those that an earlier apply put there, stock triggers included. If it has any, pipe this manifest into",
    `\`kubectl -n ${namespace} patch configmap ${configMap} --type merge --patch-file /dev/stdin\` instead.`,
    'Either way its "subscriptions" are replaced: if it has some, save the manifest and follow the steps at its top.',
    "If you applied it already, apply your own settings again and then patch.",
  ].join("\n");

/** Patches, because even a server-side apply deletes the keys that an earlier `kubectl apply` put there. */
const steps = (webhook: string, namespace: string, { configMap, secret }: Controller): string[] => [
  [
    `1. Give the controller the secret of the webhook "${webhook}", from $SECRET in your shell:`,
    `  kubectl -n ${namespace} get secret ${secret} || kubectl -n ${namespace} create secret generic ${secret}`,
    `  kubectl create secret generic ${secret} --from-literal=${SECRET_KEY}="$SECRET" --dry-run=client -o yaml |`,
    `    kubectl -n ${namespace} patch secret ${secret} --type merge --patch-file /dev/stdin`,
  ].join("\n"),
  [
    '2. If the ConfigMap has "subscriptions" already, add them to the list at the end of this file:',
    `  kubectl -n ${namespace} get configmap ${configMap} --ignore-not-found -o jsonpath={.data.subscriptions}`,
  ].join("\n"),
  [
    "3. Merge this file in:",
    `  kubectl create -f FILE || kubectl -n ${namespace} patch configmap ${configMap} --type merge --patch-file FILE`,
  ].join("\n"),
];
