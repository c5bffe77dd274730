import * as z from "zod";
import { AddressRange, SignInSection, TokenSection } from "./sections/access.ts";
import { AttentionSection } from "./sections/attention.ts";
import type { tcpCheck } from "./sections/checks.ts";
import { ClusterSection, ParalusSection } from "./sections/cluster.ts";
import { ComponentSection, CustomResourceSection, MaintenanceSection } from "./sections/component.ts";
import { EmailSection } from "./sections/email.ts";
import { WebhookSection } from "./sections/integrations.ts";
import { LanguagesSection, TranslationsSection } from "./sections/languages.ts";
import { NotifySection } from "./sections/notify.ts";
import { TemplateSection } from "./sections/template.ts";
import { BaseUrl, durationBetween, Flag, oneOrMore, section, TextMap, TimeZone, text, WebUrl } from "./values.ts";

export type { Scope } from "./sections/access.ts";

const Link = section({ title: text().describe("The link's text."), url: WebUrl.describe("Where it leads.") });

const Damping = section({
  fail: durationBetween("0s", "1d").prefault("2m").describe("How much bad time makes a failure public."),
  recover: durationBetween("0s", "1d").prefault("2m").describe("How much unbroken good time ends one."),
});

const Discovery = section({
  clusters: TextMap.optional().describe("Only in clusters with these labels."),
  namespaces: oneOrMore(text(), 1000).optional().describe("Only in these namespaces."),
});

const listOf = <Item extends z.ZodType>(item: Item, most: number) => z.array(item).max(most).default([]);

/** fleetlamp.yaml, with its placeholders filled in. */
export const ConfigFile = section({
  $schema: text(2048).optional().describe("The JSON Schema that an editor should use."),
  title: text().default("Status").describe("The name of the page."),
  description: text(500).optional().describe("A line about the page."),
  notice: text(500).optional().describe("A standing notice, shown on every public page."),
  url: BaseUrl.optional().describe("Where the page is served. Feeds, notifications and manifests link to it."),
  logo: text(200_000)
    .refine((logo) => /^(https?:\/\/|data:image\/)/i.test(logo), "must be an https:// URL or a data:image/ URL.")
    .optional()
    .describe("The URL of an image, or a data: URL."),
  accent: z
    .string()
    .regex(/^#([\dA-Fa-f]{3}){1,2}$/, 'must be a colour in quotes, like "#0b7285".')
    .optional()
    .describe("The page's accent colour."),
  links: listOf(Link, 20).describe("Links shown on the page."),
  timeZone: TimeZone.default("UTC").describe("The IANA zone in which days begin."),
  languages: LanguagesSection.default(["en"]).describe("The languages of the public pages. The first is the default."),
  translations: TranslationsSection.prefault({}).describe("Your own wording, in place of built-in messages."),
  retention: durationBetween("30d", "3660d")
    .prefault("400d")
    .describe("How long status history, incidents, maintenance and the audit list are kept."),
  refresh: durationBetween("1s", "1d").prefault("60s").describe("How often clusters, Paralus and URLs are read."),
  staleAfter: durationBetween("1s", "30d").optional().describe("Older data is unknown. By default, five refreshes."),
  requestTimeout: durationBetween("1s", "10m").prefault("30s").describe("The limit on one request to a cluster."),
  damping: Damping.prefault({}).describe("Keeps brief failures off the page. 0s turns it off."),
  attention: AttentionSection.prefault({}).describe("When something is listed as needing attention."),
  discovery: z
    .union([Flag, Discovery])
    .default(false)
    .describe("Makes components of objects annotated fleetlamp/component. Their authors can then publish text."),
  visibility: z
    .enum(["public", "members"])
    .default("public")
    .describe("With members, every page, feed and badge needs a sign-in or a token."),
  tokens: listOf(TokenSection, 200).describe("Who may use the operator pages and API."),
  signIn: SignInSection.optional().describe("Single sign-on for people, by OpenID Connect."),
  trustedProxies: oneOrMore(AddressRange, 200, 0)
    .default([])
    .describe("The proxies whose X-Forwarded-For and X-Forwarded-Proto count. For fleetlamp serve only."),
  paralus: ParalusSection.optional().describe("Reads the fleet's inventory from Paralus."),
  clusters: listOf(ClusterSection, 500).describe("The clusters to read or publish."),
  resources: listOf(CustomResourceSection, 100).describe("Custom kinds to collect, besides those that targets name."),
  components: listOf(ComponentSection, 1000).describe("What the status page shows."),
  maintenance: listOf(MaintenanceSection, 200).describe("Planned maintenance windows."),
  templates: listOf(TemplateSection, 100).describe("Prepared text for incidents and their updates."),
  webhooks: listOf(WebhookSection, 1000).describe("Receivers for deployment events, alerts and heartbeats."),
  notify: listOf(NotifySection, 50).describe("Who is told of incidents and other events."),
  email: EmailSection.optional().describe("Lets visitors subscribe by email, through your SMTP server."),
});
export type ConfigFile = z.infer<typeof ConfigFile>;

export type HttpCheck = NonNullable<ConfigFile["clusters"][number]["probe"]>;
export type TcpCheck = z.infer<z.ZodObject<typeof tcpCheck>>;
/** A request that Fleetlamp sends to see whether a service is up. */
export type NetworkCheck = HttpCheck | TcpCheck;
