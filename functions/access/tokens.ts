import { sha256 } from "@noble/hashes/sha2.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import type { Scope } from "../../shared/config/schema.ts";
import { configOf, type Env, variablesOf } from "../env.ts";

export interface Token {
  name: string;
  secret: string;
  scopes: Scope[];
}

const BUILT_IN: [string, Scope][] = [
  ["FLEETLAMP_ADMIN_TOKEN", "admin"],
  ["FLEETLAMP_READ_TOKEN", "read"],
];

let tokens: Token[] | undefined;

export function tokensOf(env: Env): Token[] {
  tokens ??= [
    ...configOf(env).tokens,
    ...BUILT_IN.flatMap(([variable, scope]) => {
      const secret = variablesOf(env)(variable)?.trim();
      return secret ? [{ name: scope, secret, scopes: [scope] }] : [];
    }),
  ];
  return tokens;
}

/** In constant time. Hashing first makes the lengths equal, so not even those leak. */
export function sameSecret(a: string, b: string): boolean {
  const [left, right] = [sha256(utf8ToBytes(a)), sha256(utf8ToBytes(b))];
  return left.reduce((difference, byte, index) => difference | (byte ^ (right[index] ?? 0)), 0) === 0;
}

/** Compares with every token, so that the time taken says nothing of which one matched. */
export const findToken = (env: Env, secret: string): Token | undefined =>
  tokensOf(env).filter((token) => sameSecret(token.secret, secret))[0];

export const bearerOf = (authorization: string | undefined): string | undefined =>
  /^Bearer\s+(.+)$/i.exec(authorization?.trim() ?? "")?.[1];

export const allows = ({ scopes }: Token, scope: Scope): boolean => scopes.includes(scope) || scopes.includes("admin");
