import { discover, type Endpoint, type JsonReader, scopesOf } from "../../shared/connections/discovery.ts";
import { fromStatus, KubernetesError } from "../../shared/connections/kubernetes-errors.ts";
import { isDefined } from "../../shared/lib/collections.ts";
import type { CustomResource } from "../../shared/resources/custom.ts";
import { OUTSIDE_NAMESPACES } from "../../shared/resources/inventory.ts";
import { type Kind, kindKey } from "../../shared/resources/kind.ts";
import { KINDS, kindsWith } from "../../shared/resources/registry.ts";
import { IDENTITY, verbsFor } from "../manifests/rbac.ts";
import { type Diagnosis, fault, note, ok } from "./diagnosis.ts";
import type { Reply } from "./reply.ts";

export type Get = (path: string, options?: { skipBody: boolean }) => Promise<Reply>;

const REMEDY = 'Apply the role again: "fleetlamp manifest rbac | kubectl apply -f -".';

/** Makes each request that collection makes. That tests the proxies on the way too, which an access review would not. */
export async function checkPermissions(get: Get, custom: readonly CustomResource[], namespaces?: string[]) {
  const discovery = await discover(jsonReader(get), namespaces).catch((error) => {
    if (!(error instanceof KubernetesError)) throw error;
  });
  if (!discovery) {
    const text = `It may not list the API groups, so it is probably anonymous. Check the token. ${REMEDY}`;
    return { diagnoses: [fault("RBAC", text)] };
  }
  const endpoints = new Map<string, Endpoint>();
  const requests: Attempt[] = [];
  const undiscovered: Diagnosis[] = [];
  for (const kind of kindsWith(custom)) {
    try {
      const endpoint = await discovery.locate(kind);
      endpoints.set(kindKey(kind), endpoint);
      for (const scope of scopesOf(endpoint)) requests.push(...requestsFor(kind, scope, scope.namespace));
    } catch (error) {
      if (!(error instanceof KubernetesError)) throw error;
      if (error.cause !== "absent" && error.message !== OUTSIDE_NAMESPACES)
        undiscovered.push(note("Discovery", `${kindKey(kind)}: ${error.message}`));
    }
  }

  const identity = {
    verb: "get",
    resource: `${IDENTITY.plural}/${IDENTITY.name}`,
    path: `/api/v1/${IDENTITY.plural}/${IDENTITY.name}`,
  };
  const outcomes = await Promise.all(
    (namespaces ? requests : [identity, ...requests]).map((request) => attempt(get, request)),
  );
  const problems = [...undiscovered, ...outcomes.filter(isDefined)];
  const diagnoses =
    problems.length > 0 ? problems : [ok("RBAC", `It may read all ${endpoints.size} kinds that this cluster serves.`)];
  return { diagnoses, kinds: endpoints };
}

const jsonReader = (get: Get): JsonReader => ({
  async get(path, schema) {
    const { status, body } = await get(path);
    const parsed = schema.safeParse(body);
    if (parsed.success && status === 200) return parsed.data;
    throw fromStatus(body) ?? new KubernetesError("failed", `${path} answered HTTP ${status}.`);
  },
});

interface Attempt {
  verb: string;
  resource: string;
  path: string;
  hint?: string;
}

function requestsFor(kind: Kind, { path, plural }: Endpoint, namespace: string | undefined): Attempt[] {
  const { group, only } = kind;
  const resource = group ? `${plural}.${group}` : plural;
  if (only) {
    return [{ verb: "get", resource: `${resource}/${only.name} in ${only.namespace}`, path }];
  }
  const hint = KINDS.includes(kind)
    ? undefined
    : `The config may need resources: [{ group: ${group}, kind: ${kind.kind}, plural: ${plural} }].`;
  // Without a selector that matches nothing, the watch would begin by sending every object.
  const watch = "watch=true&timeoutSeconds=1&fieldSelector=metadata.name%3Dfleetlamp-doctor";
  return verbsFor(kind).map((verb) => ({
    verb,
    resource: namespace ? `${resource} in ${namespace}` : resource,
    hint: namespace ? `Give it --cluster for a role in these namespaces alone. ${hint ?? ""}` : hint,
    path: `${path}?${verb === "watch" ? watch : "limit=1"}`,
  }));
}

async function attempt(get: Get, { verb, resource, path, hint = "" }: Attempt): Promise<Diagnosis | undefined> {
  const { status } = await get(path, { skipBody: true });
  if (status === 200 || (status === 404 && verb === "get")) return undefined;
  if (status === 403) return fault("RBAC", `It may not ${verb} ${resource}. ${REMEDY} ${hint}`.trim());
  return note(
    "API server",
    `It answered HTTP ${status} to "${verb} ${resource}". Until that passes, coverage is lower.`,
  );
}
