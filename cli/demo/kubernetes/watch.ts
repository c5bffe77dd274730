import type { ServerResponse } from "node:http";
import { SECOND } from "../../../shared/lib/time.ts";
import { kindKey } from "../../../shared/resources/kind.ts";
import { filterOf, present, type Query, StatusError } from "./query.ts";
import type { ObjectStore, StoredChange } from "./store.ts";

/** Like a real server on a kind with no changes, it sends no bookmarks, and no error for a cursor from the future. */
export function watch(store: ObjectStore, query: Query, response: ServerResponse): void {
  const kind = kindKey(query.type);
  const cursor = Number(query.parameters.get("resourceVersion"));
  const matches = filterOf(query);
  const send = (type: string, object: unknown) => response.write(`${JSON.stringify({ type, object })}\n`);

  function report({ kind: changed, revision, before, after }: StoredChange) {
    if (changed !== kind || revision <= cursor || response.writableEnded) return;
    const was = before !== undefined && matches(before);
    if (after && matches(after)) send(was ? "MODIFIED" : "ADDED", present(query, after));
    // An object that leaves the selector is deleted too: with its old body, at the new revision.
    else if (was)
      send(
        "DELETED",
        present(query, { ...before, metadata: { ...before.metadata, resourceVersion: String(revision) } }),
      );
  }

  response.writeHead(200, { "Content-Type": "application/json" }).flushHeaders();
  if (cursor > 0 && cursor < store.oldest) {
    send("ERROR", new StatusError(410, `too old resource version: ${cursor} (${store.oldest})`));
    response.end();
    return;
  }

  if (cursor > 0) store.changesSince(kind, cursor).forEach(report);
  else for (const object of store.snapshot(kind).filter(matches)) send("ADDED", present(query, object));

  const timer = setTimeout(() => response.end(), (Number(query.parameters.get("timeoutSeconds")) || 1800) * SECOND);
  store.listeners.add(report);
  response.on("close", () => {
    clearTimeout(timer);
    store.listeners.delete(report);
  });
}
