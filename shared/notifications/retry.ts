import * as z from "zod";
import type { NotifyConfig } from "../config/config.ts";
import { parseJson } from "../lib/json.ts";
import { DAY, HOUR, MINUTE, parseTime, SECOND } from "../lib/time.ts";

/** An undelivered message is dropped at this age. */
export const MESSAGE_LIFETIME = 3 * DAY;

/** A message that is itself the trouble is dropped after this many tries, to let those behind it through. */
export const MOST_REJECTIONS = 5;

const FIRST_DELAY = 2 * SECOND;
const LONGEST_DELAY = 2 * MINUTE;

export interface DeliveryFailure {
  /** For operators. Never holds the receiver's URL, nor a reply that might repeat it. */
  message: string;
  /** The receiver found fault with this message, and may well take the next. */
  rejected?: boolean;
  /** The least time to wait. */
  wait?: number;
}

interface Reply {
  status: number;
  retryAfter: string | null;
  body: string;
}

/** `jitter`, from 0 to 1, adds up to a quarter. */
export function retryDelay(failures: number, { wait = 0 }: DeliveryFailure, jitter: number): number {
  const backOff = Math.min(FIRST_DELAY * 2 ** (failures - 1), LONGEST_DELAY);
  return Math.ceil(Math.max(wait, backOff * (1 + jitter / 4)));
}

/** Why a reply is not a delivery. Only a 2xx is one. */
export function failureOf(type: NotifyConfig["type"], reply: Reply, now: number): DeliveryFailure | undefined {
  const { status, body } = reply;
  if (status >= 200 && status < 300) return undefined;

  // Slack names the cause in one word, like invalid_blocks.
  const answered = `The receiver answered ${status}${type === "slack" && /^[a-z_]{1,40}$/.test(body) ? ` ${body}` : ""}`;
  if (status >= 300 && status < 400) return { message: `${answered}. Redirects are not followed: set the final URL.` };
  if (status === 410 || (status === 404 && type === "discord")) {
    return { message: `${answered}: the webhook is gone. Replace its URL, or remove it from notify.`, wait: DAY };
  }
  return { message: `${answered}.`, rejected: [400, 413, 422].includes(status), wait: requestedWait(reply, now) };
}

function requestedWait({ retryAfter, body }: Reply, now: number): number {
  const isSeconds = /^\d+(\.\d+)?$/.test(retryAfter ?? "");
  const byHeader = isSeconds ? Number(retryAfter) * SECOND : (parseTime(retryAfter) ?? now) - now;
  return Math.min(Math.max(byHeader, discordWait(body)), HOUR);
}

const RateLimited = z.object({ retry_after: z.number().nonnegative() });

const discordWait = (body: string) => (RateLimited.safeParse(parseJson(body)).data?.retry_after ?? 0) * SECOND;
