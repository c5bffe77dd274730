import * as z from "zod";
import type { ClusterConfig, Config } from "../../shared/config/config.ts";
import type { Endpoint } from "../../shared/connections/discovery.ts";
import { fromFailure, fromResponse, fromStatus, KubernetesError } from "../../shared/connections/kubernetes-errors.ts";
import {
  type ClusterApi,
  connectTo,
  type SendToAgent,
  sourceOf,
  type Transport,
} from "../../shared/connections/source.ts";
import { parseJson } from "../../shared/lib/json.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { linesOf } from "../lines.ts";
import { piecesOf, textWithin } from "./body.ts";
import { Connections } from "./connections.ts";
import { withDeadline } from "./deadline.ts";
import { PageReader, type RawAnswer } from "./pages.ts";

type Query = Record<string, string | undefined>;

interface ListOptions {
  /** Use the time limit of a small request. */
  brief?: boolean;
  pageSize?: number;
  most?: number;
}

/** Fewer than kubectl's 500, because a page of pods is megabytes once it is parsed. */
const PAGE_SIZE = 200;
const SMALLEST_PAGE = 5;
const MOST_OBJECTS = 200_000;
const MOST_PAGES = 5000;
const LARGEST_ANSWER = 24 * 1024 * 1024;
const LONGEST_REFUSAL = 64 * 1024;
/** A pause of a millisecond, which lets the runtime send a request that has been started. */
const SENDING_TIME = 1;
/** After this many timeouts with no answer between them, the server itself has hung, and not only some of its kinds. */
const MOST_TIMEOUTS = 15;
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

/** The GETs of one refresh. Each has a time limit that starts when it is sent, and throws only `KubernetesError`. */
export class KubernetesClient {
  /** For small requests: one that hangs must not hold up a refresh until everything else is stale. */
  private readonly briefTimeout: number;
  private readonly api: ClusterApi;
  private readonly connections = new Connections();
  private timeoutsInARow = 0;

  constructor(
    readonly cluster: ClusterConfig,
    private readonly config: Pick<Config, "requestTimeout" | "staleAfter">,
    bridge: Fetcher | undefined,
    sendToAgent?: SendToAgent,
  ) {
    this.api = connectTo(sourceOf(cluster), { ...workerTransport(bridge), sendToAgent });
    this.briefTimeout = Math.min(config.requestTimeout, Math.max(3 * SECOND, Math.round(config.staleAfter / 3)));
  }

  get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return this.request(path, {}, this.briefTimeout, (response) => readJson(response, schema));
  }

  /** The cluster's newest resourceVersion, which a list of any kind reports. */
  async latestVersion({ path }: Endpoint): Promise<string | undefined> {
    const read = (response: Response) => readJson(response, List);
    return (await this.request(path, { limit: "1" }, this.briefTimeout, read, METADATA_ONLY)).metadata.resourceVersion;
  }

  /** Hands over each page, so that only one is ever parsed at a time. Returns the list's resourceVersion. */
  async list({ path, fieldSelector }: Endpoint, onPage: (items: unknown[]) => void, options: ListOptions = {}) {
    const timeout = options.brief ? this.briefTimeout : this.config.requestTimeout;
    const reader = new PageReader(LARGEST_ANSWER);
    let limit = options.pageSize ?? PAGE_SIZE;

    const readPage = async (token?: string): Promise<RawAnswer> => {
      const query = { limit: String(limit), fieldSelector, continue: token };
      const page = await this.request(path, query, timeout, (response) => reader.read(response));
      if (page === "must_wait") await reader.awaitTurn();
      else if (page.text === undefined && limit > SMALLEST_PAGE) limit = Math.max(SMALLEST_PAGE, limit / 10);
      else return page;
      return readPage(token);
    };

    try {
      let reading = readPage();
      let token: string | undefined;
      let seen = 0;
      for (let pages = 0; pages < MOST_PAGES; pages++) {
        const { metadata, items } = parseAnswer(await reading, List);
        seen += items?.length ?? 0;
        checkObjectCount(seen + (metadata.remainingItemCount ?? 0), options.most);
        if (token && metadata.continue === token)
          throw new KubernetesError("failed", "The list repeats the same page.");
        token = metadata.continue;
        if (token) {
          // Request the next page first, so that the server prepares it while this one is being reduced.
          reading = readPage(token);
          await Promise.race([reading.catch(() => undefined), scheduler.wait(SENDING_TIME)]);
        }
        onPage(items?.splice(0) ?? []);
        if (!token) return metadata.resourceVersion;
      }
      throw new KubernetesError("oversized", "The list does not end.");
    } finally {
      reader.close();
    }
  }

  /** Asks the server to end the watch after a second, because a tunnel may buffer a stream. Returns how long it ran. */
  watch({ path, fieldSelector }: Endpoint, resourceVersion: string, onEvent: (event: WatchEvent) => void) {
    const query = { watch: "true", timeoutSeconds: "1", allowWatchBookmarks: "true", resourceVersion, fieldSelector };
    return this.request(path, query, this.briefTimeout + SECOND, async (response, sentAt) => {
      for await (const lines of linesOf(piecesOf(response))) {
        for (const line of lines) onEvent(readEvent(line));
      }
      // An empty body means that nothing changed only if the API server sent it. Its content type is always JSON.
      if (!response.headers.get("Content-Type")?.includes("json"))
        throw new KubernetesError("expired", "A watch was not answered by the API server.");
      return Date.now() - sentAt;
    });
  }

  private request<T>(
    path: string,
    query: Query,
    timeout: number,
    read: (response: Response, sentAt: number) => Promise<T>,
    accept?: string,
  ): Promise<T> {
    const search = new URLSearchParams(Object.entries(query).filter((entry): entry is [string, string] => !!entry[1]));
    const target = search.size > 0 ? `${path}?${search}` : path;
    const send = async (signal: AbortSignal, release: () => void) => {
      for (let attempt = 0; ; attempt++) {
        const sentAt = Date.now();
        const response = await this.api.get(target, { accept, signal });
        this.timeoutsInARow = 0;
        if (response.ok) {
          release();
          return read(response, sentAt);
        }
        const wait = Number(response.headers.get("Retry-After") ?? 1) * SECOND;
        const error = fromResponse(response, (await textWithin(response, LONGEST_REFUSAL)) ?? "");
        const worthWaiting = response.status === 429 && wait < Math.min(timeout, LONGEST_RETRY_WAIT);
        if (!worthWaiting || attempt === RETRIES) throw error;
        await scheduler.wait(wait, { signal });
      }
    };
    return this.connections.use(async (release) => {
      if (this.timeoutsInARow >= MOST_TIMEOUTS)
        throw new KubernetesError("failed", "It was not asked for, because the API server has stopped answering.");
      try {
        return await withDeadline(timeout, (signal) => send(signal, release));
      } catch (error) {
        if (error instanceof Error && error.name === "TimeoutError") this.timeoutsInARow++;
        throw fromFailure(error, timeout);
      }
    });
  }
}

/** A Worker cannot use a kubeconfig's credentials, so `fleetlamp serve` makes those requests through its bridge. */
function workerTransport(bridge: Fetcher | undefined): Transport {
  return {
    send: (url, options) => fetch(url, { ...options, redirect: "manual" }),
    sendToContext:
      bridge &&
      ((context, path, options) => {
        options.headers.set("X-Fleetlamp-Context", encodeURIComponent(context));
        return bridge.fetch(`http://cluster${path}`, { ...options, redirect: "manual" });
      }),
  };
}

export function checkObjectCount(count: number, most = MOST_OBJECTS): void {
  if (count <= most) return;
  const message = `There are more than ${most.toLocaleString("en")} of these, which is the most that is read.`;
  throw new KubernetesError("oversized", message);
}

const readJson = async <T>(response: Response, schema: z.ZodType<T>): Promise<T> =>
  parseAnswer({ text: await textWithin(response, LARGEST_ANSWER), headers: response.headers }, schema);

function parseAnswer<T>({ text, headers }: RawAnswer, schema: z.ZodType<T>): T {
  if (text === undefined) throw new KubernetesError("oversized", "One answer is larger than 24 MiB.");
  const parsed = schema.safeParse(parseJson(text));
  if (parsed.success) return parsed.data;
  const isPage = headers.get("Content-Type")?.includes("html");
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
