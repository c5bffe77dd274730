import * as z from "zod";
import type { ClusterConfig, Config } from "../../shared/config/config.ts";
import { parseJson } from "../../shared/lib/json.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { linesOf } from "../lines.ts";
import { piecesOf, textWithin } from "./body.ts";
import { withDeadline } from "./deadline.ts";
import { causeOf, fromFailure, fromResponse, fromStatus, KubernetesError } from "./kubernetes-errors.ts";

/** One kind's collection on one cluster. */
export interface Endpoint {
  path: string;
  version: string;
  fieldSelector?: string;
}

type Query = Record<string, string | undefined>;

const PAGE_SIZE = 500;
const SMALLEST_PAGE = 5;
const MOST_OBJECTS = 200_000;
const MOST_PAGES = 5000;
const LARGEST_ANSWER = 24 * 1024 * 1024;
const SENDING_TIME = 1;
const RETRIES = 2;
const LONGEST_RETRY_WAIT = 10 * SECOND;
const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

const List = z.object({
  metadata: z.object({
    resourceVersion: z.string().optional(),
    continue: z.string().optional(),
    remainingItemCount: z.number().optional(),
  }),
  items: z.array(z.unknown()).nullable(),
});

const WatchEvent = z.compile(z.object({ type: z.string(), object: z.unknown() }));
export type WatchEvent = z.infer<typeof WatchEvent>;

/** The few GETs that collection needs. Each has a time limit, and throws only `KubernetesError`. */
export class KubernetesClient {
  /** For small requests: one that hangs must not hold up a refresh until everything else is stale. */
  private readonly briefTimeout: number;

  constructor(
    readonly cluster: ClusterConfig,
    private readonly config: Pick<Config, "requestTimeout" | "staleAfter">,
    private readonly bridge: Fetcher | undefined,
  ) {
    this.briefTimeout = Math.min(config.requestTimeout, Math.max(3 * SECOND, Math.round(config.staleAfter / 3)));
  }

  get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return this.request(path, {}, this.briefTimeout, (response) => readJson(response, schema));
  }

  /** The cluster's newest resourceVersion, as this kind sees it. */
  async head({ path }: Endpoint): Promise<string | undefined> {
    const read = (response: Response) => readJson(response, List);
    return (await this.request(path, { limit: "1" }, this.briefTimeout, read, METADATA_ONLY)).metadata.resourceVersion;
  }

  /** Hands over each page, so that only one is ever in memory. Returns the list's resourceVersion. */
  async list({ path, fieldSelector }: Endpoint, onPage: (items: unknown[]) => void, options: { brief?: boolean } = {}) {
    const timeout = options.brief ? this.briefTimeout : this.config.requestTimeout;
    let limit = PAGE_SIZE;

    const readPage = (token?: string): Promise<z.infer<typeof List>> => {
      const query = { limit: String(limit), fieldSelector, continue: token };
      return this.request(path, query, timeout, (response) => readJson(response, List)).catch((error) => {
        if (causeOf(error) !== "oversized" || limit <= SMALLEST_PAGE) throw error;
        limit /= 10;
        return readPage(token);
      });
    };

    let reading = readPage();
    let token: string | undefined;
    let seen = 0;
    for (let pages = 0; pages < MOST_PAGES; pages++) {
      const { metadata, items } = await reading;
      seen += items?.length ?? 0;
      checkObjectCount(seen + (metadata.remainingItemCount ?? 0));
      if (token && metadata.continue === token) throw new KubernetesError("failed", "The list repeats the same page.");
      token = metadata.continue;
      if (token) {
        // The server makes the next page while this one is reduced. A request leaves only once this thread waits.
        reading = readPage(token);
        await Promise.race([reading.catch(() => undefined), scheduler.wait(SENDING_TIME)]);
      }
      onPage(items?.splice(0) ?? []);
      if (!token) return metadata.resourceVersion;
    }
    throw new KubernetesError("oversized", "The list does not end.");
  }

  /** Tunnels buffer streams, so the server ends the watch, after one second. */
  watch({ path, fieldSelector }: Endpoint, resourceVersion: string, onEvent: (event: WatchEvent) => void) {
    const query = { watch: "true", timeoutSeconds: "1", allowWatchBookmarks: "true", resourceVersion, fieldSelector };
    return this.request(path, query, this.briefTimeout + SECOND, async (response) => {
      for await (const lines of linesOf(piecesOf(response))) {
        for (const line of lines) onEvent(readEvent(line));
      }
      // An empty answer means "nothing changed" only from the API server, which labels even that as JSON.
      if (!response.headers.get("Content-Type")?.includes("json"))
        throw new KubernetesError("expired", "A watch was not answered by the API server.");
    });
  }

  private async request<T>(
    path: string,
    query: Query,
    timeout: number,
    read: (response: Response) => Promise<T>,
    accept = "application/json",
  ): Promise<T> {
    const search = new URLSearchParams(Object.entries(query).filter((entry): entry is [string, string] => !!entry[1]));
    const target = search.size > 0 ? `${path}?${search}` : path;
    try {
      return await withDeadline(timeout, async (signal) => {
        for (let attempt = 0; ; attempt++) {
          const response = await this.send(target, accept, signal);
          if (response.ok) return read(response);
          const wait = Number(response.headers.get("Retry-After") ?? 1) * SECOND;
          const error = await fromResponse(response);
          const worthWaiting = response.status === 429 && wait < Math.min(timeout, LONGEST_RETRY_WAIT);
          if (!worthWaiting || attempt === RETRIES) throw error;
          await scheduler.wait(wait, { signal });
        }
      });
    } catch (error) {
      throw fromFailure(error, timeout);
    }
  }

  private send(target: string, accept: string, signal: AbortSignal): Promise<Response> {
    const { url, token, context, headers: extra } = this.cluster;
    const headers = new Headers({ ...extra, Accept: accept, "User-Agent": "fleetlamp" });
    const init = { headers, signal, redirect: "manual" as const };
    if (context === undefined) {
      if (token) headers.set("Authorization", `Bearer ${token}`);
      return fetch(url + target, init);
    }
    if (!this.bridge) throw new KubernetesError("failed", "A kubeconfig context works only under `fleetlamp serve`.");
    headers.set("X-Fleetlamp-Context", encodeURIComponent(context));
    return this.bridge.fetch(`http://cluster${target}`, init);
  }
}

export function checkObjectCount(count: number): void {
  if (count <= MOST_OBJECTS) return;
  throw new KubernetesError("oversized", "There are more than 200,000 of these, which is the most that is read.");
}

async function readJson<T>(response: Response, schema: z.ZodType<T>): Promise<T> {
  const text = await textWithin(response, LARGEST_ANSWER);
  if (text === undefined) throw new KubernetesError("oversized", "One answer is larger than 24 MiB.");
  const parsed = schema.safeParse(parseJson(text));
  if (parsed.success) return parsed.data;
  const isPage = response.headers.get("Content-Type")?.includes("html");
  throw new KubernetesError(
    "failed",
    isPage
      ? "A web page answered in place of the API server, perhaps a login page."
      : "The answer was cut short, or is not from a Kubernetes API.",
  );
}

function readEvent(line: string): WatchEvent {
  const event = WatchEvent.safeParse(parseJson(line)).data;
  if (event && event.type !== "ERROR") return event;
  throw fromStatus(event?.object) ?? new KubernetesError("failed", "A watch sent something other than events.");
}
