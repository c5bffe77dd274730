import type { Config, NotifyConfig } from "../../shared/config/config.ts";
import { SECOND } from "../../shared/lib/time.ts";
import type { QueuedMessage } from "../../shared/notifications/model.ts";
import { toRequest } from "../../shared/notifications/request.ts";
import { type DeliveryFailure, failureOf } from "../../shared/notifications/retry.ts";
import { withDeadline } from "./deadline.ts";

const TIMEOUT = 15 * SECOND;

/** One attempt at one message. Nothing comes back when it was delivered. */
export async function sendToReceiver(
  receiver: NotifyConfig,
  envelope: QueuedMessage,
  config: Config,
): Promise<DeliveryFailure | undefined> {
  const { url, headers, body } = toRequest(receiver, envelope, config, Date.now());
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

/** A reply may be endless, and only the first words of a refusal matter. */
async function startOfError(response: Response): Promise<string> {
  const reader = response.body?.getReader();
  const chunk = response.ok ? undefined : await reader?.read();
  await reader?.cancel().catch(() => {});
  return chunk?.value ? new TextDecoder().decode(chunk.value) : "";
}
