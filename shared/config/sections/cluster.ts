import { Flag, HeaderMap, Id, oneOrMore, Secret, SecureBaseUrl, section, TextMap, text } from "../values.ts";
import { httpCheck } from "./checks.ts";

const NamespaceName = text(63).refine(
  (name) => /^[a-z\d]([a-z\d-]*[a-z\d])?$/.test(name),
  "must be the name of one namespace: lower-case letters, digits and hyphens.",
);

/** `agent: true` is a natural thing to write, and would make "true" the secret. */
const AgentSecret = Secret.refine(
  (value) => !Flag.safeParse(value).success,
  'is a secret, not a switch. Make one with "openssl rand -hex 32", and write agent: ${AGENT_SECRET}.',
);

export const ClusterSection = section({
  name: text(253).describe("Its private name. It joins the Paralus cluster of the same name."),
  publicName: text().optional().describe("Shows the cluster on the public page, under this name."),
  id: Id.optional().describe("Its public id. By default, a slug of the public name."),
  group: text().optional().describe("The heading that it is shown under."),
  publishCapacity: Flag.default(false).describe("Shows how full it is on the public page, in percentages only."),
  labels: TextMap.default({}).describe("What targets and discovery select it by."),
  aliases: oneOrMore(text(2048), 50, 0).default([]).describe("What Argo CD calls this destination: names and URLs."),
  probe: section(httpCheck)
    .optional()
    .describe(
      "An HTTP check that reaches the cluster without its API server. It tells an outage from a lost connection.",
    ),
  agent: AgentSecret.optional().describe(
    "Reads it through an agent, which connects with this secret. In place of url.",
  ),
  url: SecureBaseUrl.optional().describe("Its Kubernetes API."),
  token: Secret.optional().describe("The bearer token for url."),
  headers: HeaderMap.default({}).describe("More headers for url, such as a Cloudflare Access service token."),
  context: text(2048).optional().describe("A kubeconfig context, in place of url. For fleetlamp serve only."),
  ca: text(65_536)
    .optional()
    .describe("The private CA of url: a PEM file, found beside this one, or the PEM itself. For fleetlamp serve only."),
  namespaces: oneOrMore(NamespaceName, 20)
    .optional()
    .describe("Reads only these namespaces, so a role for them is enough. Nodes and capacity are then not read."),
});

export const ParalusSection = section({
  url: SecureBaseUrl.describe("The Paralus console."),
  apiKey: Secret.describe("api_key in the Paralus CLI config."),
  apiSecret: Secret.optional().describe("api_secret in the Paralus CLI config."),
  projects: oneOrMore(text(), 100).default(["default"]).describe("The only projects that are read or written."),
  publish: Flag.default(false).describe("Shows every Paralus cluster on the public page, under its own name."),
  allowWrites: Flag.default(false).describe("Lets tokens with the paralus scope create, update and delete clusters."),
});
