import type { NotifyConfig } from "../config/config.ts";
import { discordPayload } from "./discord.ts";
import { type PageDetails, toMessage } from "./message.ts";
import type { QueuedMessage } from "./model.ts";
import { slackPayload } from "./slack.ts";
import { webhookHeaders, webhookPayload } from "./webhook.ts";

const PAYLOADS: Record<NotifyConfig["type"], (envelope: QueuedMessage, page: PageDetails) => object> = {
  slack: ({ notice }, page) => slackPayload(toMessage(notice, page)),
  discord: ({ notice, at }, page) => discordPayload(toMessage(notice, page), at),
  webhook: webhookPayload,
};

/** The POST for one attempt at one message. */
export function toRequest(
  { type, url: address, secret }: NotifyConfig,
  envelope: QueuedMessage,
  page: PageDetails,
  now: number,
) {
  const url = new URL(address);
  // Otherwise Discord answers before it has saved the message.
  if (type === "discord") url.searchParams.set("wait", "true");

  const body = JSON.stringify(PAYLOADS[type](envelope, page));
  const headers: Record<string, string> = {
    "content-type": "application/json",
    "user-agent": "Fleetlamp",
    ...(type === "webhook" && webhookHeaders(envelope.id, body, secret, now)),
  };
  // fetch does not send credentials that are part of a URL.
  if (url.username || url.password) {
    headers.authorization = `Basic ${btoa(percentDecoded(`${url.username}:${url.password}`))}`;
    [url.username, url.password] = ["", ""];
  }
  return { url: url.href, headers, body };
}

const percentDecoded = (text: string) =>
  text.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
