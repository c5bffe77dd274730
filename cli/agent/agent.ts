import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import * as z from "zod";
import { version } from "../../package.json";
import { AGENT_HEADERS, AGENT_PATH, AGENT_PROTOCOLS, KEEPALIVE } from "../../shared/connections/agent-protocol.ts";
import { ErrorBody, messageOf } from "../../shared/lib/errors.ts";
import { parseJson } from "../../shared/lib/json.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { codeOf, isUntrustedIssuer } from "../errors.ts";
import { agentFor } from "../kube/proxy.ts";
import { Relay, type RelayOptions } from "./relay.ts";

export interface AgentOptions extends RelayOptions {
  /** Where Fleetlamp is, with no slash at the end. */
  url: string;
  /** The cluster's name in the config. */
  name: string;
  secret: string;
  log(line: { level: "info" | "error"; event: string; error?: string }): void;
}

const FIRST_DELAY = SECOND / 2;
const LONGEST_DELAY = 30 * SECOND;
/** A connection that lasted this long starts the back-off afresh. One that is dropped at once does not. */
const STEADY_AFTER = 10 * SECOND;
const HANDSHAKE_TIMEOUT = 15 * SECOND;
const IDENTITY_TIMEOUT = 5 * SECOND;
/** The Collector sends only short requests. */
const LARGEST_MESSAGE = 64 * 1024;

/** Doubles with each failure. Half of it is random, so that a fleet's agents do not all return at the same moment. */
export const reconnectDelay = (failures: number, random: number): number =>
  (Math.min(LONGEST_DELAY, FIRST_DELAY * 2 ** failures) * (1 + random)) / 2;

/** Stays connected to Fleetlamp until `stop` aborts. A refusal is retried too: the config may be deployed later. */
export async function runAgent(options: AgentOptions, stop: AbortSignal): Promise<void> {
  let lastError: string | undefined;
  for (let failures = 0; !stop.aborted; failures++) {
    const clusterUid = await readClusterUid(options);
    if (stop.aborted) return;
    const { connectedAt, error } = await serveConnection(options, clusterUid, stop);
    if (stop.aborted) return;
    if (connectedAt || error !== lastError)
      options.log({ level: "error", event: connectedAt ? "disconnected" : "connect_failed", error });
    lastError = error;
    if (connectedAt && Date.now() - connectedAt >= STEADY_AFTER) failures = 0;
    await sleep(reconnectDelay(failures, Math.random()), undefined, { signal: stop }).catch(() => undefined);
  }
}

const Namespace = z.object({ metadata: z.object({ uid: z.string() }) });

/**
 * Lets Fleetlamp tell a second replica from another cluster that was given the same name. If it cannot be read, the
 * agent connects anyway, so that the cause shows on the cluster's page.
 */
const readClusterUid = ({ cluster }: AgentOptions): Promise<string | undefined> =>
  cluster
    .get("/api/v1/namespaces/kube-system", { accept: "application/json" }, AbortSignal.timeout(IDENTITY_TIMEOUT))
    .then(async (response) => Namespace.parse(await json(response)).metadata.uid)
    .catch(() => undefined);

/** Resolves when the connection has ended, or could not be made. */
function serveConnection(options: AgentOptions, clusterUid: string | undefined, stop: AbortSignal) {
  const { url, name, secret, log } = options;
  const socket = new WebSocket(`${url}${AGENT_PATH}?${new URLSearchParams({ cluster: name })}`, AGENT_PROTOCOLS, {
    headers: {
      Authorization: `Bearer ${secret}`,
      "User-Agent": "fleetlamp-agent",
      [AGENT_HEADERS.version]: version,
      ...(clusterUid && { [AGENT_HEADERS.clusterUid]: clusterUid }),
    },
    agent: agentFor(new URL(url)),
    handshakeTimeout: HANDSHAKE_TIMEOUT,
    maxPayload: LARGEST_MESSAGE,
    perMessageDeflate: false,
  });
  // A write that fails needs no handling, because the socket then closes.
  const relay = new Relay(options, (message) => new Promise((resolve) => socket.send(message, () => resolve())));
  let connectedAt: number | undefined;
  let error: string | undefined;
  let unansweredPings = 0;

  function end(cause: string): void {
    error ??= cause;
    socket.terminate();
  }

  // A NAT or a firewall may forget a connection without telling either side.
  const pings = setInterval(() => {
    if (unansweredPings++ >= 2) end("Fleetlamp has stopped answering.");
    else if (socket.readyState === WebSocket.OPEN) socket.send(KEEPALIVE.ping);
  }, KEEPALIVE.interval);
  const onStop = () => socket.terminate();
  stop.addEventListener("abort", onStop);

  socket.on("open", () => {
    connectedAt = Date.now();
    log({ level: "info", event: "connected" });
  });
  socket.on("message", (data, isBinary) => {
    unansweredPings = 0;
    if (!isBinary) relay.receive(String(data));
  });
  socket.on("unexpected-response", (_, response) => explainRefusal(response).then(end));
  socket.on("error", (cause) => end(explainFailure(cause)));
  return new Promise<{ connectedAt?: number; error: string }>((resolve) => {
    socket.on("close", (code) => {
      clearInterval(pings);
      stop.removeEventListener("abort", onStop);
      relay.cancelAll();
      resolve({ connectedAt, error: error ?? `The connection closed (${code}).` });
    });
  });
}

function explainFailure(error: Error): string {
  const advice = isUntrustedIssuer(codeOf(error)) ? " To trust a private CA, set NODE_EXTRA_CA_CERTS." : "";
  return `Fleetlamp cannot be reached: ${messageOf(error) || codeOf(error)}.${advice}`;
}

/** Only Fleetlamp's own message is quoted, because a proxy's page may repeat the request's headers. */
async function explainRefusal(response: IncomingMessage): Promise<string> {
  const { statusCode: status = 0, headers } = response;
  if (headers["cf-mitigated"] === "challenge")
    return `A bot challenge answered in Fleetlamp's place. Let ${AGENT_PATH} skip it.`;
  if (status >= 300 && status < 400)
    return `The address redirects (HTTP ${status}), perhaps to a login page. The secret never follows a redirect.`;
  let text = "";
  try {
    for await (const chunk of response.setEncoding("utf8")) {
      text += chunk;
      if (text.length > LARGEST_MESSAGE) break;
    }
  } catch {
    // The status is enough to go on.
  }
  const refusal = ErrorBody.safeParse(parseJson(text)).data?.error;
  if (refusal) return `Fleetlamp answered ${status}. ${refusal}`;
  // `serve` itself answers 502 while a reload replaces its runtime.
  if ([502, 503, 504].includes(status))
    return `Fleetlamp did not answer (HTTP ${status}). It may be reloading or stopped. The agent keeps trying.`;
  return `Something other than Fleetlamp answered (HTTP ${status}). Check --url, and that any proxy passes WebSockets.`;
}
