import * as z from "zod";
import { oneOrMore, Secret, SecureUrl, section, text } from "../values.ts";

export const Scope = z.enum(["status", "read", "incidents", "paralus", "admin"]);
export type Scope = z.infer<typeof Scope>;

export const TokenSection = section({
  name: text().describe("Recorded in the audit log with each write."),
  secret: Secret.describe("The bearer token itself."),
  scopes: oneOrMore(Scope, 10).default(["read"]).describe("What it may do. admin includes every scope."),
});

const Domain = text(253)
  .transform((domain) => domain.replace(/^@/, "").toLowerCase())
  .refine((domain) => /^[^\s@*/:]+$/.test(domain), "must be one domain, like example.com. List each subdomain too.");

const Email = text(320)
  .transform((email) => email.toLowerCase())
  .refine((email) => /^[^\s@*]+@[^\s@*]+$/.test(email), "must be one address. For a whole domain, use domains.");

const Role = section({
  groups: oneOrMore(text(1000), 200).optional().describe("People in any of these groups."),
  domains: oneOrMore(Domain, 200).optional().describe("People with a verified address at any of these domains."),
  emails: oneOrMore(Email, 1000).optional().describe("People with any of these addresses, verified."),
  scopes: oneOrMore(Scope, 10).describe("What they may do."),
}).refine(
  ({ groups, domains, emails }) => groups ?? domains ?? emails,
  "does not say whom it is for. Add groups, domains or emails.",
);

const Issuer = SecureUrl.refine(
  (url) => !/[?#]|\/\.well-known\//.test(url),
  "must be the issuer itself. End it before any /.well-known/, ? or #.",
);

export const SignInSection = section({
  issuer: Issuer.describe("The OpenID Connect provider, exactly as it names itself."),
  clientId: text(1000).describe("The client that you registered there."),
  clientSecret: Secret.optional().describe("Its secret. A public client has none."),
  groupsClaim: text().default("groups").describe("The claim that lists a person's groups."),
  requestScopes: oneOrMore(text(), 20)
    .optional()
    .describe("The OAuth scopes to ask for besides openid. By default, email, profile and groups where offered."),
  roles: z.array(Role).min(1).max(200).describe("A person gets the scopes of every role that matches."),
});
export type SignInConfig = z.infer<typeof SignInSection>;

const Address = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]);

export const AddressRange = text().refine(
  (range) => Address.safeParse(range).success,
  "must be an IP address or a range, like 127.0.0.1 or 10.0.0.0/8.",
);
