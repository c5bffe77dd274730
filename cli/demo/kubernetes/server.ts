import { randomUUID } from "node:crypto";
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { kindKey } from "../../../shared/resources/kind.ts";
import { type Interceptor, listenOnLoopback, remember } from "../loopback.ts";
import { makeNamespace } from "../objects.ts";
import { Catalog, type ResourceType } from "./catalog.ts";
import type { Manifest } from "./manifest.ts";
import { answer, type FakeClusterState } from "./routes.ts";
import { ObjectStore } from "./store.ts";

export type FakeCluster = Awaited<ReturnType<typeof startFakeCluster>>;

function emptyCluster(revision: number) {
  const store = new ObjectStore(revision);
  store.put(makeNamespace("kube-system"));
  return { store, catalog: new Catalog() };
}

/** A read-only Kubernetes API server on loopback. Without a `token`, it lets anyone in. */
export async function startFakeCluster(options: { token?: string; port?: number; version?: string } = {}) {
  const { token, port, version = "v1.34.3" } = options;
  const state: FakeClusterState = { token, version, denied: new Set(), ...emptyCluster(1000) };
  const requests: { method?: string; url: string; path: string; query: object; headers: IncomingHttpHeaders }[] = [];
  const open = new Set<ServerResponse>();
  let interceptor: Interceptor | undefined;

  const server = await listenOnLoopback(async (request, response) => {
    const { method, url = "/", headers } = request;
    const [path = "", search] = url.split("?");
    remember(requests, { method, url, path, query: Object.fromEntries(new URLSearchParams(search)), headers });
    if ((await interceptor?.(request, response)) || response.headersSent) return;

    open.add(response.on("close", () => open.delete(response)));
    response.setHeader("Audit-Id", randomUUID()).setHeader("Cache-Control", "no-cache, private");
    answer(state, request, response);
  }, port);

  return {
    ...server,
    token,
    requests,
    close: server.stop,
    /** Creates or replaces. As on a real server, a write that changes nothing is no event. */
    apply(...manifests: (Manifest | Manifest[])[]): void {
      for (const manifest of manifests.flat()) {
        state.catalog.serveKindOf(manifest);
        state.store.put(manifest);
      }
    },
    remove(...manifests: (Manifest | Manifest[])[]): void {
      for (const manifest of manifests.flat()) state.store.delete(manifest);
    },
    /** The stored objects of one kind. Apply a changed copy to change one. */
    list: (group: string, kind: string): readonly Manifest[] => state.store.snapshot(kindKey({ group, kind })),
    serve: (type: ResourceType): void => state.catalog.serve(type),
    /** Like deleting a CustomResourceDefinition, which takes its objects with it. */
    unserve(group: string, kind: string): void {
      for (const object of state.store.snapshot(kindKey({ group, kind }))) state.store.delete(object);
      state.catalog.unserve(group, kind);
    },
    deny: (plural: string): void => void state.denied.add(plural),
    allow: (plural: string): void => void state.denied.delete(plural),
    /** Expires every cursor and continue token given out so far. */
    compact: (): void => state.store.compact(),
    /** Simulates a cluster that was rebuilt at the same address. */
    rebuild(): void {
      for (const response of open) response.destroy();
      Object.assign(state, emptyCluster(1));
    },
    /** Replaces the interceptor. To remove it, call this with no argument, or call the returned function. */
    intercept(next?: Interceptor): () => void {
      interceptor = next;
      return () => {
        interceptor = undefined;
      };
    },
  };
}
