import { digest } from "../lib/hash.ts";
import { iso } from "../lib/time.ts";
import { type Channel, type DeliveryAttempt, type Message, truncate } from "./channel.ts";

// https://github.com/PagerDuty/developer-docs/blob/main/docs/events-API-v2/02-Trigger-Events.md

const SEVERITIES: Record<Message["tone"], string> = {
  good: "info",
  none: "info",
  minor: "warning",
  major: "error",
  critical: "critical",
};

/** PagerDuty takes at most 255 characters. */
const dedupKey = (key = "") => `fleetlamp/${key.length <= 240 ? key : digest(key)}`;

const trigger = ({ message, notice, sender, at }: DeliveryAttempt) => ({
  event_action: "trigger",
  payload: {
    summary: truncate(message.headline, 1024),
    source: sender.url ? new URL(sender.url).host : sender.title,
    severity: SEVERITIES[message.tone],
    timestamp: iso(at),
    class: notice.type,
    custom_details: Object.fromEntries([...(message.body ? [["Message", message.body]] : []), ...message.facts]),
  },
  client: "Fleetlamp",
  client_url: message.link,
  links: message.link && [{ href: message.link, text: "Details" }],
});

/** Events API v2. A problem's key is the alert's `dedup_key`, so its updates join one alert and its end resolves it. */
export const pagerduty: Channel = {
  defaultUrl: "https://events.pagerduty.com/v2/enqueue",
  takes: { key: "required" },
  isPager: true,
  post(delivery, { key }) {
    const { problem } = delivery.message;
    const event = problem?.open ? trigger(delivery) : { event_action: "resolve" };
    return { body: JSON.stringify({ routing_key: key, dedup_key: dedupKey(problem?.key), ...event }) };
  },
  readError: ({ body }) => ({ cause: /routing[ _]key/i.test(body) ? "(the routing key is not valid)" : undefined }),
};
