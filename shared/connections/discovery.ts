import * as z from "zod";
import { OUTSIDE_NAMESPACES } from "../resources/inventory.ts";
import type { Kind } from "../resources/kind.ts";
import { causeOf, KubernetesError } from "./kubernetes-errors.ts";

/** Where one cluster serves one kind. */
export interface Endpoint {
  path: string;
  version: string;
  plural: string;
  fieldSelector?: string;
  /** Set when the kind is read in these namespaces, and not across the cluster. */
  namespaces?: readonly string[];
}

/** The lists that together hold a kind: one for the whole cluster, or one for each of its `namespaces`. */
export function scopesOf({ namespaces, ...endpoint }: Endpoint): (Endpoint & { namespace?: string })[] {
  const base = endpoint.path.slice(0, -endpoint.plural.length);
  const within = (namespace: string) => `${base}namespaces/${namespace}/${endpoint.plural}`;
  return namespaces?.map((namespace) => ({ ...endpoint, namespace, path: within(namespace) })) ?? [endpoint];
}

/** Reads a JSON answer, and throws a `KubernetesError` for a refusal. */
export interface JsonReader {
  get<T>(path: string, schema: z.ZodType<T>): Promise<T>;
}

const GroupList = z.object({
  groups: z.array(z.object({ name: z.string(), versions: z.array(z.object({ version: z.string() })) })),
});

const ResourceList = z.object({
  resources: z.array(z.object({ name: z.string(), kind: z.string(), namespaced: z.boolean().optional() })).nullish(),
});

/** These groups come with Kubernetes, so their plurals are known without a request. */
const BUILT_IN = ["", "apps", "batch", "autoscaling", "networking.k8s.io", "coordination.k8s.io"];

/**
 * Asks which APIs are served. A kind whose group is not among them costs no further request.
 *
 * With `namespaces`, kinds that belong to the whole cluster are denied even if the role may read them. Nodes beside
 * only some of their pods would look emptier than they are.
 */
export async function discover(client: JsonReader, namespaces?: readonly string[]) {
  const { groups } = await client.get("/apis", GroupList);
  const served = new Map(groups.map(({ name, versions }) => [name, versions.map(({ version }) => version)]));
  served.set("", ["v1"]);

  const lists = new Map<string, Promise<z.infer<typeof ResourceList>>>();
  async function resourceAt(base: string, { group, kind, plural, namespaced }: Kind) {
    if (BUILT_IN.includes(group)) return { name: plural, namespaced };
    const list = lists.get(base) ?? client.get(base, ResourceList).catch(emptyIfAbsent);
    lists.set(base, list);
    const wanted = kind.toLowerCase();
    return (await list).resources?.find(
      (resource) =>
        !resource.name.includes("/") && (resource.kind.toLowerCase() === wanted || resource.name === wanted),
    );
  }

  async function locate(kind: Kind): Promise<Endpoint> {
    // A group's preferred version need not hold every kind, so each served version is tried in turn.
    for (const version of versionsToTry(kind, served.get(kind.group) ?? [])) {
      const base = kind.group ? `/apis/${kind.group}/${version}` : `/api/${version}`;
      const resource = await resourceAt(base, kind);
      if (!resource) continue;
      const { name: plural, namespaced = kind.namespaced } = resource;
      if (namespaces && (kind.only || !namespaced)) throw new KubernetesError("denied", OUTSIDE_NAMESPACES);
      const path = kind.only
        ? `${base}/namespaces/${kind.only.namespace}/${plural}/${kind.only.name}`
        : `${base}/${plural}`;
      return { path, version, plural, fieldSelector: kind.fieldSelector, namespaces };
    }
    throw new KubernetesError("absent", "The cluster does not serve this kind.");
  }
  return { locate, groups: [...served.keys()] };
}

function versionsToTry({ group, versions }: Kind, served: string[]): string[] {
  const known = versions.filter((version) => served.includes(version));
  // Models accept unknown fields, so a newer version of a custom resource is worth reading.
  return BUILT_IN.includes(group) && versions.length > 0 ? known : [...new Set([...known, ...served])];
}

function emptyIfAbsent(error: unknown) {
  if (causeOf(error) === "absent") return { resources: [] };
  throw error;
}
