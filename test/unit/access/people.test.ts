import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { separateSecrets } from "../../../cli/deploy/secrets.ts";
import { alertFor } from "../../../functions/access/cluster-detail.ts";
import { personFrom, principalFor } from "../../../shared/access/people.ts";
import { returnPath } from "../../../shared/access/return-path.ts";
import { resolveConfig } from "../../../shared/config/config.ts";

const signIn = (settings) => ({
  signIn: { issuer: "https://id.example.com/", clientId: "a", roles: [{ groups: "a", scopes: "read" }], ...settings },
});
const configOf = (raw) => resolveConfig(raw, () => undefined);

describe("roles", () => {
  const { roles } = configOf(
    signIn({
      roles: [
        { domains: "@Example.com", scopes: "read" },
        { emails: "Ada@example.com", scopes: "paralus" },
        { groups: [1234, "support"], scopes: "incidents" },
        { groups: "sre", domains: "example.com", scopes: "admin" },
      ],
    }),
  ).signIn;
  const verified = (email, rest) => ({ email, email_verified: true, ...rest });

  test.each([
    ["an address in any case", verified("ADA@EXAMPLE.COM"), {}, ["read", "paralus"]],
    ["a flag sent as text", { email: "b@example.com", email_verified: "true" }, {}, ["read"]],
    ["a flag that only UserInfo has", { email: "b@example.com" }, verified("b@example.com"), ["read"]],
    ["a flag for another address", { email: "b@example.com" }, verified("b@other.test"), undefined],
    ["no flag, as from Entra", { email: "b@example.com", groups: ["1234"] }, {}, ["incidents"]],
    ["a longer domain", verified("b@notexample.com"), {}, undefined],
    ["a subdomain", verified("b@eu.example.com"), {}, undefined],
    ["a domain in the local part", verified('"b@example.com"@other.test'), {}, undefined],
    ["an address that is only a domain", verified("example.com"), {}, undefined],
    ["one group as text", { groups: "support" }, {}, ["incidents"]],
    ["one of a role's two conditions", verified("b@other.test", { groups: ["sre"] }), {}, undefined],
    ["both conditions", verified("b@example.com"), { groups: ["sre"] }, ["read", "admin"]],
  ])("%s", (_, idToken, userInfo, scopes) =>
    expect(principalFor(personFrom({ sub: "1", ...idToken }, userInfo, "groups"), roles)?.scopes).toEqual(scopes),
  );
});

test("the groups claim may be a path or hold dots, and a person with no address still has a name", () => {
  const claims = { sub: "1", realm_access: { roles: ["a"] }, "https://example.com/groups": ["b"] };
  expect(personFrom(claims, {}, "realm_access.roles")).toEqual({ name: "1", groups: ["a"] });
  expect(personFrom(claims, { preferred_username: "ada" }, "https://example.com/groups")).toEqual({
    name: "ada",
    groups: ["b"],
  });
});

test.each([
  [signIn({ issuer: "http://id.example.com" }), "must use https"],
  [signIn({ issuer: "https://id.example.com/.well-known/openid-configuration" }), "must be the issuer itself"],
  [signIn({ roles: [{ scopes: "admin" }] }), "does not say whom it is for"],
  [signIn({ roles: [{ domains: "*.example.com", scopes: "read" }] }), "must be one domain"],
  [{ trustedProxies: ["10.0.0.0/33"] }, "must be an IP address or a range"],
  [{ trustedProxies: "proxy.example.com" }, "must be an IP address or a range"],
])("the config %j is refused", (raw, words) => expect(() => configOf(raw)).toThrow(words));

test("a client secret that is written in the file is not bundled", () => {
  const { config, values } = separateSecrets(signIn({ clientSecret: "plainly-written" }), () => undefined);
  expect([JSON.stringify(config).includes("plainly"), Object.values(values)]).toEqual([false, ["plainly-written"]]);
});

test("next stays on this origin, whatever it holds", () => {
  const parts = fc.constantFrom(
    "/",
    "\\",
    ".",
    "..",
    "%2e",
    "%2f",
    "\t",
    "\n",
    " ",
    "@",
    ":",
    "https:",
    "a.test",
    "?",
    "#",
  );
  const origin = "https://status.example.com";
  fc.assert(
    fc.property(fc.array(parts), (next) => new URL(returnPath(`/${next.join("")}`), origin).origin === origin),
    { seed: 1, numRuns: 3000 },
  );
  const refused = ["https://a.test/", "//a.test", "/\\a.test", "/.//a.test", "javascript:1", "/auth/login", undefined];
  expect(new Set(refused.map(returnPath))).toEqual(new Set(["/ops/"]));
  expect(returnPath("/incidents/a?b=c#d")).toBe("/incidents/a?b=c#d");
});

test("an alert that is cleared without the read scope comes back without its labels", () => {
  const alert = { id: "1", name: "eu-1 down", status: "major_outage", cluster: "eu-1", labels: { pod: "eu-1" } };
  expect(JSON.stringify(alertFor({ name: "a", scopes: ["incidents"] }, alert))).not.toContain("eu-1");
  expect(alertFor({ name: "a", scopes: ["admin"] }, alert)).toBe(alert);
});
