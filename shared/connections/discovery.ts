import * as z from "zod";
import type { Kind } from "../resources/kind.ts";
import { causeOf, KubernetesError } from "./kubernetes-errors.ts";

/** Where one cluster serves one kind. */
export interface Endpoint {
  path: string;
  version: string;
  plural: string;
  fieldSelector?: string;
}

/** Reads a JSON answer, and throws a `KubernetesError` for a refusal. */
export interface JsonReader {
  get<T>(path: string, schema: z.ZodType<T>): Promise<T>;
}

const GroupList = z.object({
  groups: z.array(z.object({ name: z.string(), versions: z.array(z.object({ version: z.string() })) })),
});

const ResourceList = z.object({
  resources: z.array(z.object({ name: z.string(), kind: z.string() })).nullish(),
});

/** These groups come with Kubernetes, so their plurals are known without a request. */
const BUILT_IN = ["", "apps", "batch", "autoscaling", "networking.k8s.io", "coordination.k8s.io"];

/** Asks which APIs are served. A kind whose group is not among them costs no further request. */
export async function discover(client: JsonReader) {
  const { groups } = await client.get("/apis", GroupList);
  const served = new Map(groups.map(({ name, versions }) => [name, versions.map(({ version }) => version)]));
  served.set("", ["v1"]);

  const lists = new Map<string, Promise<z.infer<typeof ResourceList>>>();
  async function pluralAt(base: string, { group, kind, plural }: Kind) {
    if (BUILT_IN.includes(group)) return plural;
    const list = lists.get(base) ?? client.get(base, ResourceList).catch(emptyIfAbsent);
    lists.set(base, list);
    const wanted = kind.toLowerCase();
    return (await list).resources?.find(
      (resource) =>
        !resource.name.includes("/") && (resource.kind.toLowerCase() === wanted || resource.name === wanted),
    )?.name;
  }

  async function locate(kind: Kind): Promise<Endpoint> {
    // A group's preferred version need not hold every kind, so each served version is tried in turn.
    for (const version of versionsToTry(kind, served.get(kind.group) ?? [])) {
      const base = kind.group ? `/apis/${kind.group}/${version}` : `/api/${version}`;
      const plural = await pluralAt(base, kind);
      if (!plural) continue;
      const path = kind.only
        ? `${base}/namespaces/${kind.only.namespace}/${plural}/${kind.only.name}`
        : `${base}/${plural}`;
      return { path, version, plural, fieldSelector: kind.fieldSelector };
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
