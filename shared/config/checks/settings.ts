import { hasLabels } from "../../kubernetes/selectors.ts";
import type { Fault } from "../faults.ts";
import type { ConfigFile } from "../schema.ts";
import { checkComponents } from "./components.ts";
import { checkLanguages } from "./languages.ts";
import { checkClusterName } from "./names.ts";
import { checkReceivers } from "./notify.ts";

/** Settings that are each valid, but wrong together. */
export function* checkSettings(file: ConfigFile): Generator<Fault> {
  if (file.staleAfter !== undefined && file.staleAfter <= file.refresh) {
    yield { path: ["staleAfter"], message: "must be longer than refresh, or data goes stale between two refreshes." };
  }
  const selector = typeof file.discovery === "object" && file.discovery.clusters;
  if (selector && !file.clusters.some(({ labels }) => hasLabels(labels, selector))) {
    yield { path: ["discovery", "clusters"], message: "matches no cluster. Compare it with the clusters' labels." };
  }
  if (file.email && !file.url) {
    yield { path: ["email"], message: "needs url, because every email links to the page. Add the page's address." };
  }
  yield* checkConnections(file);
  yield* checkComponents(file);
  yield* checkWebhooks(file);
  yield* checkReceivers(file);
  yield* checkLanguages(file);
}

function* checkConnections({ clusters }: ConfigFile): Generator<Fault> {
  for (const [index, { agent, url, context, token, headers, ca, namespaces = [] }] of clusters.entries()) {
    const at = (key: string) => ["clusters", index, key];
    const message = "is sent only to a url. Add url, or remove this.";
    if (url && context) yield { path: at("context"), message: "cannot go with url. Keep one of them." };
    if (ca && !url?.startsWith("https:"))
      yield { path: at("ca"), message: "applies only to an https url. Add one, or remove this." };
    const repeated = namespaces.find((name, place) => namespaces.indexOf(name) !== place);
    if (repeated) yield { path: at("namespaces"), message: `names "${repeated}" twice. Remove one.` };
    if (agent && (url || context))
      yield { path: at("agent"), message: `cannot go with ${url ? "url" : "context"}. Keep one of them.` };
    if (!url && token) yield { path: at("token"), message };
    if (!url && Object.keys(headers).length > 0) yield { path: at("headers"), message };
  }
}

function* checkWebhooks(file: ConfigFile): Generator<Fault> {
  for (const [index, webhook] of file.webhooks.entries()) {
    // Paralus may know clusters that the file does not list.
    if (!file.paralus) yield* checkClusterName(webhook.cluster, ["webhooks", index, "cluster"], file);
    for (const key of ["severities", "expireAfter"] as const) {
      if (webhook.type === "alertmanager" || webhook[key] === undefined) continue;
      yield { path: ["webhooks", index, key], message: "applies only to the type alertmanager. Remove it." };
    }
  }
}
