import type { Config, WebhookConfig } from "../../shared/config/config.ts";
import { EXAMPLE_URL } from "./document.ts";

export interface SenderOptions {
  url?: string;
  webhook?: string;
  namespace?: string;
  /** For notes that the user must see even when the manifest is piped to kubectl. */
  warn?(message: string): void;
}

/** The webhook that a manifest posts to, and notes on any settings that the config still lacks. */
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
