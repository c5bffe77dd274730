import * as z from "zod";
import { groupBy, isDefined } from "../../shared/lib/collections.ts";
import type { CustomResource } from "../../shared/resources/custom.ts";
import { type Kind, kindKey } from "../../shared/resources/kind.ts";
import { KINDS, kindsWith } from "../../shared/resources/registry.ts";
import { IDENTITY, verbsFor } from "../manifests/rbac.ts";
import { type Diagnosis, fault, note, ok } from "./finding.ts";
import type { Reply } from "./reply.ts";

export type Get = (path: string, options?: { skipBody: boolean }) => Promise<Reply>;

/** A kind as one cluster serves it. */
export interface ServedKind {
  kind: Kind;
  base: string;
  plural: string;
  namespaced: boolean;
}

const Groups = z.object({
  groups: z.array(z.object({ name: z.string(), versions: z.array(z.object({ version: z.string() })) })),
});
const Resources = z.object({
  resources: z.array(z.object({ name: z.string(), kind: z.string(), namespaced: z.boolean() })),
});

const REMEDY = 'Apply the role again: "fleetlamp manifest rbac | kubectl apply -f -".';

/** Makes each request that collection makes. That tests the proxies on the way too, which an access review would not. */
export async function checkPermissions(get: Get, custom: readonly CustomResource[]) {
  const groups = Groups.safeParse((await get("/apis")).body).data?.groups;
  if (!groups) {
    return {
      findings: [
        fault("RBAC", `It may not list the API groups, so it is probably anonymous. Check the token. ${REMEDY}`),
      ],
    };
  }
  const versions = new Map(groups.map(({ name, versions }) => [name, versions.map(({ version }) => version)]));
  const byGroup = groupBy(kindsWith(custom), ({ group }) => group);
  const found = await Promise.all(
    [...byGroup].map(([group, kinds]) => discover(get, kinds, group ? versions.get(group) : ["v1"])),
  );
  const served = found.flat();

  const identity = {
    verb: "get",
    resource: `${IDENTITY.plural}/${IDENTITY.name}`,
    path: `/api/v1/${IDENTITY.plural}/${IDENTITY.name}`,
  };
  const outcomes = await Promise.all(
    [identity, ...served.flatMap(requestsFor)].map((request) => attempt(get, request)),
  );
  const problems = outcomes.filter(isDefined);
  const findings =
    problems.length > 0 ? problems : [ok("RBAC", `It may read all ${served.length} kinds that this cluster serves.`)];
  return { findings, kinds: new Map(served.map((entry) => [kindKey(entry.kind), entry])) };
}

async function discover(get: Get, kinds: Kind[], versions: string[] = []): Promise<ServedKind[]> {
  const served = new Map<Kind, ServedKind>();
  for (const version of versions) {
    const base = kinds[0]?.group ? `/apis/${kinds[0].group}/${version}` : `/api/${version}`;
    const resources = Resources.safeParse((await get(base)).body).data?.resources ?? [];
    for (const kind of kinds) {
      const wanted = kind.kind.toLowerCase();
      const match = resources.find(
        ({ name, kind }) => !name.includes("/") && [kind.toLowerCase(), name].includes(wanted),
      );
      if (match && !served.has(kind))
        served.set(kind, { kind, base, plural: match.name, namespaced: match.namespaced });
    }
  }
  return [...served.values()];
}

interface Attempt {
  verb: string;
  resource: string;
  path: string;
  hint?: string;
}

function requestsFor({ kind, base, plural }: ServedKind): Attempt[] {
  const { group, only } = kind;
  const resource = group ? `${plural}.${group}` : plural;
  if (only) {
    const path = `${base}/namespaces/${only.namespace}/${plural}/${only.name}`;
    return [{ verb: "get", resource: `${resource}/${only.name} in ${only.namespace}`, path }];
  }
  const hint = KINDS.includes(kind)
    ? undefined
    : `The config may need resources: [{ group: ${group}, kind: ${kind.kind}, plural: ${plural} }].`;
  // A selector that matches nothing spares a watch from sending every object first.
  const watch = "watch=true&timeoutSeconds=1&fieldSelector=metadata.name%3Dfleetlamp-doctor";
  return verbsFor(kind).map((verb) => ({
    verb,
    resource,
    hint,
    path: `${base}/${plural}?${verb === "watch" ? watch : "limit=1"}`,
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
