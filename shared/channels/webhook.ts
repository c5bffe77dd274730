import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { iso, SECOND } from "../lib/time.ts";
import type { Channel } from "./channel.ts";

// https://github.com/standard-webhooks/standard-webhooks/blob/main/spec/standard-webhooks.md

export const standardWebhook: Channel = {
  takes: { secret: "optional" },
  post({ id, at, now, message, notice: { type, ...data } }, { secret }) {
    const body = JSON.stringify({ type, timestamp: iso(at), data: { ...data, url: message.link } });
    return { body, headers: webhookHeaders(id, body, secret, now) };
  },
};

/** While a secret is being replaced, `secret` holds both with a space between, and each one signs. */
export function webhookHeaders(id: string, body: string, secret: string | undefined, now: number) {
  const timestamp = String(Math.floor(now / SECOND));
  const signed = utf8ToBytes(`${id}.${timestamp}.${body}`);
  const sign = (one: string) => `v1,${btoa(String.fromCharCode(...hmac(sha256, keyOf(one), signed)))}`;
  const signatures = secret?.split(/\s+(?=whsec_)/).map(sign);
  return {
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    ...(signatures && { "webhook-signature": signatures.join(" ") }),
  };
}

const BASE64 = /^([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}(==)?|[A-Za-z\d+/]{3}=?)?$/;

/** Verifiers decode the secret from base64. One that is not base64 can only be meant as its own bytes. */
function keyOf(secret: string): Uint8Array {
  const encoded = secret.replace(/^whsec_/, "");
  return BASE64.test(encoded) ? Uint8Array.from(atob(encoded), (char) => char.charCodeAt(0)) : utf8ToBytes(secret);
}
