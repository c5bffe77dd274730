import type { IncomingMessage, ServerResponse } from "node:http";
import { kindKey } from "../../../shared/resources/kind.ts";
import { sendJson } from "../loopback.ts";
import { type Catalog, isAggregated } from "./catalog.ts";
import { list } from "./list.ts";
import { present, type Query, StatusError } from "./query.ts";
import { keyOf, type ObjectStore } from "./store.ts";
import { watch } from "./watch.ts";

export interface FakeClusterState {
  token?: string;
  version: string;
  catalog: Catalog;
  store: ObjectStore;
  denied: Set<string>;
}

const RESOURCE_PATH =
  /^\/(?:api\/(?<core>v1)|apis\/(?<named>[^/]+\/[^/]+))(?:(?:\/namespaces\/(?<namespace>[^/]+))?\/(?<plural>[^/]+)(?:\/(?<name>[^/]+))?)?\/?$/;

export function answer(state: FakeClusterState, request: IncomingMessage, response: ServerResponse): void {
  try {
    if (state.token && request.headers.authorization !== `Bearer ${state.token}`)
      throw new StatusError(401, "Unauthorized");
    if (request.method !== "GET") throw new StatusError(405, "the simulated cluster is read-only");
    const url = new URL(`http://cluster${request.url}`);
    const document = discovery(state, url.pathname.replace(/\/$/, ""));
    if (document) sendJson(response, 200, document);
    else read(state, url, request.headers.accept ?? "", response);
  } catch (error) {
    const failure = error instanceof StatusError ? error : new StatusError(400, String(error));
    sendJson(response, failure.code, failure);
  }
}

function discovery({ version, catalog }: FakeClusterState, path: string): object | undefined {
  if (path === "/version") {
    const [major, minor] = version.slice(1).split(".");
    return { major, minor, gitVersion: version, platform: "linux/amd64" };
  }
  if (path === "/api") return { kind: "APIVersions", versions: ["v1"], serverAddressByClientCIDRs: [] };
  if (path === "/apis") return { kind: "APIGroupList", apiVersion: "v1", groups: catalog.groups() };
  const group = catalog.groups().find(({ name }) => path === `/apis/${name}`);
  return group && { kind: "APIGroup", apiVersion: "v1", ...group };
}

function read({ catalog, store, denied }: FakeClusterState, url: URL, accept: string, response: ServerResponse): void {
  const { core, named = "", namespace, plural, name } = RESOURCE_PATH.exec(url.pathname)?.groups ?? {};
  const types = catalog.typesOf(core ?? named);
  const type = types.find((type) => type.plural === plural);
  const watching = ["1", "true"].includes(url.searchParams.get("watch") ?? "");

  // Authorization comes before routing, so a type that is denied and absent is denied.
  if (plural && denied.has(plural)) {
    const verb = name ? "get" : watching ? "watch" : "list";
    throw new StatusError(403, `${plural} is forbidden: User "fleetlamp" cannot ${verb} resource "${plural}"`, {
      kind: plural,
    });
  }
  if (types.length > 0 && !plural) {
    sendJson(response, 200, catalog.resourceList(core ?? named));
    return;
  }
  if (!type) {
    if (core) throw new StatusError(404, "the server could not find the requested resource", {});
    response.writeHead(404, { "Content-Type": "text/plain; charset=utf-8" }).end("404 page not found\n");
    return;
  }

  const metadataOnly = accept.includes("as=PartialObjectMetadata");
  const query = { type, namespace, parameters: url.searchParams, metadataOnly };
  if (name) sendJson(response, 200, get(store, query, decodeURIComponent(name)));
  else if (!watching) sendJson(response, 200, list(store, query));
  else if (isAggregated(type)) throw new StatusError(405, `watch is not supported on resources of kind "${plural}"`);
  else watch(store, query, response);
}

function get(store: ObjectStore, query: Query, name: string) {
  const { type, namespace } = query;
  const object = store.get(kindKey(type), keyOf({ metadata: { name, namespace } }));
  if (!object) throw new StatusError(404, `${type.plural} "${name}" not found`, { name, kind: type.plural });
  return present(query, object);
}
