import * as z from "zod";
import { Repeat, Status } from "../status/model.ts";
import {
  BaseUrl,
  Duration,
  durationOfAtLeastASecond,
  Id,
  Percentage,
  Secret,
  SecureBaseUrl,
  SecureUrl,
  TextMap,
  TimeZone,
  text,
  WebUrl,
} from "./values.ts";

export const Scope = z.enum(["read", "incidents", "paralus", "admin"]);
export type Scope = z.infer<typeof Scope>;

const Token = z.strictObject({ name: text(), secret: Secret, scopes: z.array(Scope).min(1).default(["read"]) });

const Paralus = z.strictObject({
  url: SecureBaseUrl,
  apiKey: Secret,
  apiSecret: Secret.optional(),
  projects: z.array(text()).min(1).default(["default"]),
  publish: z.boolean().default(false),
  allowWrites: z.boolean().default(false),
});

const HttpCheck = z.strictObject({
  http: WebUrl,
  /** The status codes that mean up. Any 2xx by default. */
  expect: z.preprocess((value) => (typeof value === "number" ? [value] : value), z.array(z.int())).optional(),
  headers: TextMap.default({}),
  timeout: Duration.prefault("10s"),
});
export type HttpCheck = z.infer<typeof HttpCheck>;

const Cluster = z.strictObject({
  name: text(253),
  publicName: text().optional(),
  id: Id.optional(),
  group: text().optional(),
  publishCapacity: z.boolean().default(false),
  labels: TextMap.default({}),
  aliases: z.array(text(2048)).default([]),
  probe: HttpCheck.optional(),
  url: SecureBaseUrl.optional(),
  token: Secret.optional(),
  headers: TextMap.default({}),
  context: text(2048).optional(),
});

const HttpTarget = HttpCheck.extend({ decisive: z.boolean().default(false) });

const ObjectTarget = z.strictObject({
  cluster: text(253).optional(),
  clusters: TextMap.optional(),
  group: z.string().optional(),
  kind: text(),
  namespace: text(253).optional(),
  name: text(253),
  minUp: z.int().min(1).optional(),
  decisive: z.boolean().default(false),
});

const Component = z.strictObject({
  name: text(),
  id: Id.optional(),
  group: text().optional(),
  description: text(500).optional(),
  public: z.boolean().default(true),
  incidents: z.enum(["auto", "draft", "off"]).default("auto"),
  discover: z.boolean().default(false),
  degradedBelow: Percentage.prefault("75%"),
  downBelow: Percentage.prefault("10%"),
  targets: z.array(z.union([HttpTarget, ObjectTarget])).default([]),
});

const Maintenance = z.strictObject({
  title: text(),
  body: text(10_000).optional(),
  components: z.array(text()).min(1),
  start: text(),
  duration: durationOfAtLeastASecond,
  timeZone: TimeZone.optional(),
  repeat: Repeat.optional(),
});

const Webhook = z.strictObject({
  name: Id,
  type: z.enum(["argocd", "rollouts", "flux", "alertmanager", "generic"]),
  secret: Secret,
  cluster: text(253).optional(),
  severities: z.record(z.string(), Status.exclude(["unknown", "under_maintenance"])).optional(),
  expireAfter: durationOfAtLeastASecond.optional(),
});

const Notify = z.strictObject({
  type: z.enum(["slack", "discord", "webhook"]),
  url: SecureUrl,
  secret: Secret.optional(),
  audience: z.enum(["public", "operators"]).default("public"),
});

/** fleetlamp.yaml, with its placeholders filled in. */
export const ConfigFile = z.strictObject({
  title: text().default("Status"),
  description: text(500).optional(),
  notice: text(500).optional(),
  url: BaseUrl.optional(),
  logo: text(200_000).optional(),
  accent: z
    .string()
    .regex(/^#([\da-f]{3}){1,2}$/i, 'must be a colour in quotes, like "#0b7285".')
    .optional(),
  links: z.array(z.strictObject({ title: text(), url: WebUrl })).default([]),
  timeZone: TimeZone.default("UTC"),
  refresh: durationOfAtLeastASecond.prefault("60s"),
  staleAfter: durationOfAtLeastASecond.optional(),
  requestTimeout: durationOfAtLeastASecond.prefault("30s"),
  damping: z.strictObject({ fail: Duration.prefault("2m"), recover: Duration.prefault("2m") }).prefault({}),
  discovery: z
    .union([z.boolean(), z.strictObject({ clusters: TextMap.optional(), namespaces: z.array(text()).optional() })])
    .default(false),
  tokens: z.array(Token).default([]),
  paralus: Paralus.optional(),
  clusters: z.array(Cluster).default([]),
  resources: z.array(z.strictObject({ group: text(), kind: text(), plural: text().optional() })).default([]),
  components: z.array(Component).default([]),
  maintenance: z.array(Maintenance).default([]),
  webhooks: z.array(Webhook).default([]),
  notify: z.array(Notify).default([]),
});
export type ConfigFile = z.infer<typeof ConfigFile>;
