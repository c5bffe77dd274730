import { stringify } from "yaml";

interface Starter {
  schema: string;
  contexts: string[];
  paralus?: { url: string; project: string };
}

/** EKS and OpenShift name their contexts like paths. */
export const clusterNameFor = (context: string): string => context.replace(/^arn:.*\//, "").replaceAll("/", "-");

/** GKE's contexts are gke_PROJECT_LOCATION_CLUSTER. Only `init` shortens them: `serve` has history under the long name. */
const shortNameFor = (context: string) => clusterNameFor(context.replace(/^gke_[^_]+_[^_]+_(?=.)/, ""));

const scalar = (value: string) => stringify(value, { lineWidth: 0, blockQuote: false }).trimEnd();
const commentOut = (yaml: string) => yaml.replace(/^/gm, "# ");

/** A first fleetlamp.yaml. It publishes nothing and holds no secret. */
export function starterConfig({ schema, contexts, paralus }: Starter): string {
  const names = contexts.map(shortNameFor);
  const nameOf = (context: string) =>
    names.filter((name) => name === shortNameFor(context)).length > 1
      ? context.replaceAll("/", "-")
      : shortNameFor(context);
  const [first = "prod-eu"] = contexts.map(nameOf);
  return `# yaml-language-server: $schema=${schema}
# \${NAME} is read from the environment. Check this file with "fleetlamp doctor".

title: Status
# url: https://status.example.com
timeZone: ${scalar(Intl.DateTimeFormat().resolvedOptions().timeZone)}

# A cluster stays off the public page until it has a publicName.
# A context works with "fleetlamp serve". To deploy to Cloudflare, give an agent, or a url and a token, in its place.
${contexts.length > 0 ? `clusters:\n${contexts.map((context) => contextCluster(nameOf(context), context)).join("\n")}` : commentOut(URL_CLUSTER)}

# Paralus lists the fleet, and is joined with the clusters above by name.
${paralus ? paralusSection(paralus) : commentOut(paralusSection({ url: "https://console.example.com", project: "default" }))}

# What the public page shows. A target is a Kubernetes object or a URL.
${commentOut(components(first))}

# Or let workloads publish themselves, with the annotation "fleetlamp/component: Checkout".
# discovery: true

# Who may use the operator pages and API. Without a token, "fleetlamp serve" makes one up.
# tokens:
#   - { name: on-call, secret: "\${ON_CALL_TOKEN}", scopes: [read, incidents] }
`;
}

const contextCluster = (name: string, context: string) => `  - name: ${scalar(name)}
    context: ${scalar(context)}
    # publicName: ${scalar(name)}`;

const URL_CLUSTER = `clusters:
  - name: prod-eu
    publicName: Europe
    url: https://k8s-eu.example.com
    token: \${PROD_EU_TOKEN}`;

const paralusSection = ({ url, project }: NonNullable<Starter["paralus"]>) => `paralus:
  url: ${scalar(url)}
  apiKey: \${PARALUS_API_KEY}
  apiSecret: \${PARALUS_API_SECRET}
  projects:
    - ${scalar(project)}`;

const components = (cluster: string) => `components:
  - name: Checkout
    targets:
      - cluster: ${scalar(cluster)}
        kind: Deployment
        namespace: shop
        name: checkout
      - http: https://shop.example.com/healthz`;
