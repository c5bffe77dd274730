import { version } from "../../package.json";
import { toRequest } from "../../shared/channels/registry.ts";
import type { Config, NotifyConfig } from "../../shared/config/config.ts";
import { SECOND } from "../../shared/lib/time.ts";
import type { QueuedMessage } from "../../shared/notifications/model.ts";
import { toMessage } from "../../shared/notifications/notice.ts";
import { type DeliveryFailure, failureOf } from "../../shared/notifications/retry.ts";
import { withDeadline } from "./deadline.ts";

const TIMEOUT = 15 * SECOND;

/** One attempt at one message. Returns undefined when it was delivered. */
export async function sendToReceiver(
  receiver: NotifyConfig,
  { id, at, notice }: QueuedMessage,
  config: Config,
): Promise<DeliveryFailure | undefined> {
  const sender = { title: config.title, url: config.url, version };
  const message = toMessage(notice, config);
  const { url, headers, body } = toRequest(receiver, { id, at, now: Date.now(), notice, message, sender });
  try {
    return await withDeadline(Math.min(TIMEOUT, config.requestTimeout), async (signal) => {
      const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal });
      const { status, headers: replied } = response;
      const reply = { status, retryAfter: replied.get("retry-after"), body: await startOfError(response) };
      return failureOf(receiver.type, reply, Date.now());
    });
  } catch (error) {
    // The error's own message may quote the URL, which is a secret.
    const timedOut = error instanceof Error && error.name === "TimeoutError";
    return { message: timedOut ? "The receiver did not answer in time." : "The receiver could not be reached." };
  }
}

/** Reads only the first chunk of an error, because a reply can be of any length. */
async function startOfError(response: Response): Promise<string> {
  const reader = response.body?.getReader();
  const chunk = response.ok ? undefined : await reader?.read();
  await reader?.cancel().catch(() => {});
  return chunk?.value ? new TextDecoder().decode(chunk.value) : "";
}
