import { createHash, randomUUID } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { type Interceptor, listenOnLoopback, remember, sendJson } from "../loopback.ts";
import { type ParalusReply, real, swagger } from "./dialects.ts";
import { type ParalusState, perform } from "./operations.ts";
import { createRecord, type Registration } from "./record.ts";

export interface FakeParalusOptions {
  /** `real` has the quirks of the server's source. `swagger` behaves as its API description says. */
  mode?: "real" | "swagger";
  projects?: string[];
  clusters?: Registration[];
  /** The key's user may read but not write. */
  readOnly?: boolean;
}

export type FakeParalus = Awaited<ReturnType<typeof startFakeParalus>>;

const PATH = /^\/infra\/v3\/project\/([^/]+)\/cluster(?:\/([^/]+)(\/download)?)?$/;

/** Paralus's cluster API on loopback. `config` is the `paralus` section that reaches it. */
export async function startFakeParalus(options: FakeParalusOptions = {}) {
  const { mode = "real", projects = ["default"], clusters = [], readOnly } = options;
  const [apiKey, apiSecret] = [randomUUID(), randomUUID()];
  const token = createHash("md5").update(apiSecret).digest("base64");
  const dialect = mode === "real" ? real : swagger;
  const state: ParalusState = { dialect, projects: new Set(projects), metros: new Map(), clusters: new Map() };
  const requests: { method?: string; url?: string; headers: IncomingHttpHeaders; body: string }[] = [];
  let interceptor: Interceptor | undefined;

  /** Registers a cluster, or changes the given fields of one. */
  function put(registration: Registration): void {
    const known = state.clusters.get(registration.name);
    const record = known ? { ...known, ...registration, modifiedAt: Date.now() } : createRecord(registration);
    state.clusters.set(record.name, record);
    state.projects.add(record.project);
    if (record.metro) state.metros.set(record.metro.name, record.metro);
  }

  function answer({ method, url, headers }: IncomingMessage, sent: string): ParalusReply {
    if (!headers["x-api-keyid"]) return [401, { code: 16, message: "no or invalid credentials" }];
    if (headers["x-api-keyid"] !== apiKey || headers["x-api-token"] !== token) return dialect.badKey;
    if (readOnly && method !== "GET") return [403, { code: 7, message: "not authorized to perform action" }];
    try {
      const { pathname, searchParams } = new URL(`http://paralus${url}`);
      const [, project, name, download] = PATH.exec(decodeURI(pathname)) ?? [];
      if (!project) return [404, { code: 5, message: "Not Found" }];
      const offset = Number(searchParams.get("offset"));
      const body = sent ? JSON.parse(sent) : undefined;
      return perform(state, {
        method,
        project,
        name,
        download: Boolean(download),
        offset,
        accept: headers.accept,
        body,
      });
    } catch (error) {
      return [400, { code: 3, message: String(error) }];
    }
  }

  const server = await listenOnLoopback(async (request, response) => {
    const sent = await text(request).catch(() => "");
    remember(requests, { method: request.method, url: request.url, headers: request.headers, body: sent });
    if ((await interceptor?.(request, response)) || response.headersSent) return;
    const [status, body] = answer(request, sent);
    // The real server labels its YAML as JSON.
    if (body === undefined || Buffer.isBuffer(body))
      response.writeHead(status, { "Content-Type": "application/json" }).end(body);
    else sendJson(response, status, body);
  });

  clusters.forEach(put);
  return {
    ...server,
    close: server.stop,
    config: { url: server.url, apiKey, apiSecret, projects: [...state.projects] },
    /** By name. Deleting an entry is what Paralus's background job does once an agent is gone. */
    clusters: state.clusters,
    requests,
    put,
    intercept(next?: Interceptor): void {
      interceptor = next;
    },
  };
}
