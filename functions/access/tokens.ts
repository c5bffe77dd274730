import { sha256 } from "@noble/hashes/sha2.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import type { Principal } from "../../shared/access/principal.ts";
import type { Scope } from "../../shared/config/schema.ts";
import { configOf, type Env, variablesOf } from "../env.ts";

declare global {
  // workerd has it, but the DOM's types hide it.
  interface SubtleCrypto {
    timingSafeEqual(a: ArrayBuffer | ArrayBufferView, b: ArrayBuffer | ArrayBufferView): boolean;
  }
}

export interface Token {
  secret: string;
  principal: Principal;
}

const BUILT_IN: [string, Scope][] = [
  ["FLEETLAMP_ADMIN_TOKEN", "admin"],
  ["FLEETLAMP_READ_TOKEN", "read"],
];

let tokens: Token[] | undefined;

export function tokensOf(env: Env): Token[] {
  tokens ??= [
    ...configOf(env).tokens.map(({ name, scopes, secret }) => ({ secret, principal: { name, scopes } })),
    ...BUILT_IN.flatMap(([variable, scope]) => {
      const secret = variablesOf(env)(variable)?.trim();
      return secret ? [{ secret, principal: { name: scope, scopes: [scope] } }] : [];
    }),
  ];
  return tokens;
}

/** Compares in constant time. `timingSafeEqual` needs equal lengths, which hashing both sides gives. */
export function sameSecret(a: string, b: string): boolean {
  return crypto.subtle.timingSafeEqual(sha256(utf8ToBytes(a)), sha256(utf8ToBytes(b)));
}

/** Compares with every token, so that the time taken does not reveal which one matched. */
export const findToken = (env: Env, secret: string): Token | undefined =>
  tokensOf(env).filter((token) => sameSecret(token.secret, secret))[0];

export const bearerOf = (authorization: string | undefined): string | undefined =>
  /^Bearer\s+(.+)$/i.exec(authorization?.trim() ?? "")?.[1];
