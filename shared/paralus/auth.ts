import { md5 } from "@noble/hashes/legacy.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import type { ParalusConfig } from "../config/config.ts";

/** Paralus's token is the secret's MD5 digest in base64. It never changes, so it must be protected like the secret. */
export const authHeaders = ({
  apiKey,
  apiSecret,
}: Pick<ParalusConfig, "apiKey" | "apiSecret">): Record<string, string> => ({
  "X-API-KEYID": apiKey,
  ...(apiSecret && { "X-API-TOKEN": btoa(String.fromCharCode(...md5(utf8ToBytes(apiSecret)))) }),
});
