import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

/** A short, stable id for a value. Synchronous, so that rules and transactions can use it. */
export const digest = (value: unknown, length = 16): string =>
  bytesToHex(sha256(utf8ToBytes(JSON.stringify(value)))).slice(0, length);
