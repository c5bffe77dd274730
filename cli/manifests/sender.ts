import { stringify } from "yaml";
import type { Config, WebhookConfig } from "../../shared/config/config.ts";

export interface SenderOptions {
  url?: string;
  webhook?: string;
  namespace?: string;
}

const EXAMPLE_URL = "https://status.example.com";

/** The webhook that a manifest posts to, and notes on whatever the config has yet to say. */
export function receiverFor(type: WebhookConfig["type"], config: Config, options: SenderOptions) {
  const candidates = config.webhooks.filter((webhook) => webhook.type === type);
  const names = candidates.map(({ name }) => name).join(", ");
  const chosen = options.webhook ? candidates.find(({ name }) => name === options.webhook) : candidates[0];
  if (!chosen && candidates.length > 0) {
    throw new Error(`No webhook of type ${type} is named "${options.webhook}". The config has: ${names}.`);
  }

  const name = chosen?.name ?? options.webhook ?? type;
  const base = (options.url ?? config.url)?.replace(/\/+$/, "");
  const variable = `${name.toUpperCase().replace(/[^A-Z\d]+/g, "_")}_HOOK_SECRET`.replace(/^[\d_]+/, "");
  const notes = [
    !base && `Replace ${EXAMPLE_URL} below, or set url in fleetlamp.yaml and print this again.`,
    !chosen && `Add to fleetlamp.yaml:\n  webhooks: [{ name: ${name}, type: ${type}, secret: "\${${variable}}" }]`,
    candidates.length > 1 && `This posts to the webhook "${name}". Choose among ${names} with --webhook.`,
  ].filter((note) => note !== false);
  return { name, address: `${base ?? EXAMPLE_URL}/hooks/${encodeURIComponent(name)}`, notes };
}

export const toYaml = (value: unknown): string => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });

export function document(notes: readonly string[], ...objects: object[]): string {
  const comment = notes.join("\n\n").replace(/^/gm, "# ").replace(/ +$/gm, "");
  return `${comment}\n${objects.map(toYaml).join("---\n")}`;
}

// Argo CD and Argo Rollouts share one notifications engine, and so the settings below.

const SECRET_KEY = "fleetlamp-token";

export const engineService = (address: string): string =>
  toYaml({
    url: address,
    headers: [
      { name: "Authorization", value: `Bearer $${SECRET_KEY}` },
      { name: "Content-Type", value: "application/json" },
    ],
    // Waits double from one second, so five retries outlast half a minute of outage.
    retryMax: 5,
  });

/** Without `method`, the engine sends a GET. */
export const engineTemplate = (body: string): string => toYaml({ webhook: { fleetlamp: { method: "POST", body } } });

export const engineSecretNote = (webhook: string, namespace: string, secret: string): string =>
  [
    `Give the controller the secret of the webhook "${webhook}", from $SECRET in your shell:`,
    `  kubectl -n ${namespace} create secret generic ${secret} --from-literal=${SECRET_KEY}="$SECRET" \\`,
    "    --dry-run=client -o yaml | kubectl apply --server-side --field-manager=fleetlamp -f -",
  ].join("\n");

export const ENGINE_APPLY_NOTE = [
  "Apply this so that it joins the settings that you already have:",
  "  kubectl apply --server-side --field-manager=fleetlamp -f FILE",
  'If that reports a conflict on "subscriptions", add your own entries to the list below and pass --force-conflicts.',
].join("\n");
