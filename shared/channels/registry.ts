import type { Channel, DeliveryAttempt, ReceiverCredentials } from "./channel.ts";
import { discord } from "./discord.ts";
import { pagerduty } from "./pagerduty.ts";
import { slack } from "./slack.ts";
import { teams } from "./teams.ts";
import { standardWebhook } from "./webhook.ts";

/** The keys are the values of `type` under `notify` in the config. */
export const CHANNELS = { slack, discord, teams, pagerduty, webhook: standardWebhook } satisfies Record<
  string,
  Channel
>;
export type ChannelType = keyof typeof CHANNELS;

/** The POST for one attempt at one message. */
export function toRequest(
  receiver: ReceiverCredentials & { type: ChannelType; url: string },
  delivery: DeliveryAttempt,
) {
  const { body, query = {}, ...post } = CHANNELS[receiver.type].post(delivery, receiver);
  const url = new URL(receiver.url);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);

  const headers: Record<string, string> = {
    "content-type": "application/json",
    "user-agent": "Fleetlamp",
    ...post.headers,
  };
  // fetch does not send credentials that are part of a URL.
  if (url.username || url.password) {
    headers.authorization = `Basic ${btoa(percentDecoded(`${url.username}:${url.password}`))}`;
    [url.username, url.password] = ["", ""];
  }
  return { url: url.href, headers, body };
}

/** Decodes to bytes, which btoa needs. Unlike decodeURIComponent, it accepts a password with a lone % in it. */
const percentDecoded = (text: string) =>
  text.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
