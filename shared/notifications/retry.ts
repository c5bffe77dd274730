import type { ReceiverReply } from "../channels/channel.ts";
import { CHANNELS, type ChannelType } from "../channels/registry.ts";
import { DAY, HOUR, MINUTE, parseTime, SECOND } from "../lib/time.ts";

/** An undelivered message is dropped at this age. */
export const MESSAGE_LIFETIME = 3 * DAY;

/** A message that the receiver rejects this many times is dropped, so that it does not block the queue. */
export const MOST_REJECTIONS = 5;

const FIRST_DELAY = 2 * SECOND;
const LONGEST_DELAY = 2 * MINUTE;

export interface DeliveryFailure {
  /** For operators. Never holds the receiver's URL, nor a reply that might repeat it. */
  message: string;
  /** The receiver refused this message's content, so it may still accept the next one. */
  rejected?: boolean;
  /** The least time to wait. */
  wait?: number;
}

/** `jitter`, from 0 to 1, adds up to a quarter. */
export function retryDelay(failures: number, { wait = 0 }: DeliveryFailure, jitter: number): number {
  const backOff = Math.min(FIRST_DELAY * 2 ** (failures - 1), LONGEST_DELAY);
  return Math.ceil(Math.max(wait, backOff * (1 + jitter / 4)));
}

/** Why a reply is not a delivery. Only a 2xx is one. */
export function failureOf(type: ChannelType, reply: ReceiverReply, now: number): DeliveryFailure | undefined {
  const { status, retryAfter } = reply;
  if (status >= 200 && status < 300) return undefined;

  const { cause, isGone, wait = 0 } = CHANNELS[type].readError?.(reply) ?? {};
  const answered = `The receiver answered ${status}${cause ? ` ${cause}` : ""}`;
  if (status >= 300 && status < 400) return { message: `${answered}. Redirects are not followed: set the final URL.` };
  if (status === 410 || isGone) {
    return { message: `${answered}: the webhook is gone. Replace its URL, or remove it from notify.`, wait: DAY };
  }
  return {
    message: `${answered}.`,
    rejected: [400, 413, 422].includes(status),
    wait: Math.min(Math.max(wait, readRetryAfter(retryAfter, now)), HOUR),
  };
}

/** The header holds either seconds or a date. */
const readRetryAfter = (header: string | null, now: number) =>
  /^\d+(\.\d+)?$/.test(header ?? "") ? Number(header) * SECOND : (parseTime(header) ?? now) - now;
