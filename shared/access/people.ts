import * as z from "zod";
import type { SignInConfig } from "../config/sections/access.ts";
import { isObject, unique } from "../lib/collections.ts";
import { DomainError } from "../lib/errors.ts";
import type { Principal } from "./principal.ts";

/** What the provider said of someone. A session stores this and no scopes, so that a changed role applies at once. */
export const Person = z.object({ name: z.string(), verifiedEmail: z.string().optional(), groups: z.array(z.string()) });
export type Person = z.infer<typeof Person>;

type Claims = Record<string, unknown>;

const textOf = (value: unknown) => (typeof value === "string" && value.trim()) || undefined;

/** Reads a person from the claims of their ID token and of UserInfo. Refuses an address that is marked unverified. */
export function personFrom(idToken: Claims, userInfo: Claims, groupsClaim: string): Person {
  const sources = [idToken, userInfo];
  const email = textOf(idToken.email) ?? textOf(userInfo.email);
  // `email_verified` speaks only of the address beside it. Amazon Cognito sends it as text.
  const verdicts = sources
    .filter((claims) => [undefined, email].includes(textOf(claims.email)))
    .map((claims) => String(claims.email_verified));
  if (email && verdicts.includes("false")) {
    throw new DomainError(
      "forbidden",
      `Your identity provider has not verified the address ${email}. Verify it there, and sign in again.`,
    );
  }
  return {
    name: email ?? textOf(idToken.preferred_username) ?? textOf(userInfo.preferred_username) ?? String(idToken.sub),
    verifiedEmail: verdicts.includes("true") ? email?.toLowerCase() : undefined,
    groups: unique(sources.flatMap((claims) => groupsIn(claims, groupsClaim))),
  };
}

/** A claim's name may hold dots, as Auth0's do, or be a path, as Keycloak's `realm_access.roles` is. */
function groupsIn(claims: Claims, claim: string): string[] {
  const nested = () => claim.split(".").reduce<unknown>((at, key) => (isObject(at) ? at[key] : undefined), claims);
  return [claims[claim] ?? nested()].flat().filter((group) => typeof group === "string");
}

type Role = SignInConfig["roles"][number];

/** Each condition that a role states must hold. */
function fitsRole({ groups, verifiedEmail = "" }: Person, role: Role): boolean {
  const domain = verifiedEmail.includes("@") ? verifiedEmail.slice(verifiedEmail.lastIndexOf("@") + 1) : "";
  return (
    (role.groups?.some((group) => groups.includes(group)) ?? true) &&
    (role.domains?.includes(domain) ?? true) &&
    (role.emails?.includes(verifiedEmail) ?? true)
  );
}

/** Undefined for a person with no role. */
export function principalFor(person: Person, roles: readonly Role[]): Principal | undefined {
  const scopes = unique(roles.filter((role) => fitsRole(person, role)).flatMap((role) => role.scopes));
  return scopes.length > 0 ? { name: person.name, scopes } : undefined;
}

const MOST_GROUPS_NAMED = 20;

/** Says what the provider sent, because a missing claim is the usual cause. It does not reveal the roles. */
export function noRole({ name, verifiedEmail, groups }: Person): DomainError {
  const address = verifiedEmail ? "a verified address" : "no verified address";
  const named = groups.slice(0, MOST_GROUPS_NAMED).join(", ") + (groups.length > MOST_GROUPS_NAMED ? " and more" : "");
  return new DomainError(
    "forbidden",
    `${name} has no role in this Fleetlamp. Your identity provider sent ${address} and ` +
      `${named ? `the groups ${named}` : "no groups"}. Ask an administrator for a role under signIn.roles.`,
  );
}
