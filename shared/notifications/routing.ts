import { CHANNELS } from "../channels/registry.ts";
import type { NotifyConfig } from "../config/config.ts";
import { digest } from "../lib/hash.ts";
import type { Description } from "./events/description.ts";
import type { Notice } from "./notice.ts";

/**
 * Identifies a receiver in storage. It is a hash, because the URL and the key are secrets. `events` and `components`
 * are not part of it, so changing them loses no waiting message.
 */
export const receiverKey = ({ type, url, audience, key }: NotifyConfig): string =>
  digest([type, url, audience, ...(key === undefined ? [] : [key])]);

/** `knowsProblem` says that the receiver has been told of the notice's problem, and not yet of its end. */
export function shouldSend(
  receiver: NotifyConfig,
  type: Notice["type"],
  { problem, components }: Description,
  knowsProblem: boolean,
): boolean {
  // A receiver hears how a problem ends even if the problem no longer concerns its components.
  if (knowsProblem || type === "test") return true;
  if (CHANNELS[receiver.type].isPager && !problem?.open) return false;

  const wantsEvent = receiver.events.some((event) => type.startsWith(`${event}.`));
  const wantsComponent = !components || (receiver.components?.some((id) => components.includes(id)) ?? true);
  return wantsEvent && wantsComponent;
}
