import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { BlockList, isIP, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import { isLoopback } from "../../shared/config/values.ts";
import { messageOf } from "../../shared/lib/errors.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { systemCas } from "./pem.ts";

const CONNECT_TIMEOUT = 15 * SECOND;

export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, "");
const portOf = ({ port, protocol }: URL) => Number(port || ({ "http:": 80, "https:": 443 }[protocol] ?? 1080));

/** `source` names the setting. The message never quotes the URL, which may hold a password. */
export function parseProxy(text: string, source: string): URL {
  const url = text.includes("://") ? text : `http://${text}`;
  if (/^(https?|socks(4a?|5h?)?):/i.test(url) && URL.canParse(url)) return new URL(url);
  throw new Error(`${source} must be an http, https or socks5 URL.`);
}

/**
 * The proxy that the environment names for a URL, by Go's rules, which are kubectl's.
 * https://pkg.go.dev/golang.org/x/net/http/httpproxy#Config
 */
export function proxyFromEnvironment(url: URL, env: NodeJS.ProcessEnv = process.env): URL | undefined {
  const read = (name: string) => env[name] || env[name.toLowerCase()];
  const variable = url.protocol === "http:" ? "HTTP_PROXY" : "HTTPS_PROXY";
  const proxy = read(variable);
  const exceptions = read("NO_PROXY")?.toLowerCase().split(",") ?? [];
  if (!proxy || isLoopback(url.hostname) || exceptions.some((entry) => covers(entry.trim(), url))) return undefined;
  return parseProxy(proxy, variable);
}

function covers(entry: string, url: URL): boolean {
  if (entry === "*") return true;
  const host = hostOf(url);
  const [, withoutPort, port] = /^(\[.+\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && Number(port) !== portOf(url)) return false;

  const [name = "", prefix] = (withoutPort ?? entry).replace(/^\[|\]$/g, "").split("/");
  if (isIP(name)) {
    const [family, bits] = isIP(name) === 6 ? (["ipv6", 128] as const) : (["ipv4", 32] as const);
    if (!/^\d+$/.test(prefix ?? "0") || Number(prefix) > bits) return false;
    const range = new BlockList();
    range.addSubnet(name, Number(prefix ?? bits), family);
    return range.check(host, family);
  }
  if (!name || prefix !== undefined || isIP(host)) return false;
  // "example.com" covers that name and those under it. ".example.com" and "*.example.com" cover only those under it.
  return /^\*?\./.test(name) ? host.endsWith(name.replace("*", "")) : host === name || host.endsWith(`.${name}`);
}

interface Route {
  /** Wins over the environment. */
  proxy?: URL;
  /** A further CA that may have signed an https proxy's certificate. */
  proxyCa?: string;
}

/** An agent for requests to `url`, which goes through the proxy if there is one. */
export function agentFor(url: URL, options: https.AgentOptions = {}, route: Route = {}): http.Agent {
  const isSecure = url.protocol !== "http:";
  const agent = isSecure ? new https.Agent(options) : new http.Agent(options);
  const { proxy = proxyFromEnvironment(url), proxyCa } = route;
  if (!proxy) return agent;

  function createConnection(request: https.RequestOptions, done: (error: Error | null, socket?: Socket) => void) {
    // Without `host`, Node would check the certificate of a server at an IP address against "localhost".
    const secure = (socket: Socket) =>
      connectTls({ ...options, servername: request.servername, host: hostOf(url), socket });
    tunnel(proxy as URL, url, proxyCa)
      .then((socket) => (isSecure ? secure(socket) : socket))
      .then(
        (socket) => done(null, socket),
        (error) => done(new Error(`The proxy ${proxy?.host} did not connect to ${url.host}: ${reasonOf(error)}`)),
      );
  }
  return Object.assign(agent, { createConnection });
}

const reasonOf = (error: unknown) =>
  error instanceof Error && error.name === "AbortError" ? "it did not answer." : messageOf(error);

async function tunnel(proxy: URL, target: URL, proxyCa: string | undefined): Promise<Socket> {
  const [user, password] = [proxy.username, proxy.password].map(decodeURIComponent);
  if (proxy.protocol.startsWith("socks")) {
    const { SocksClient } = await import("socks");
    const type = proxy.protocol.startsWith("socks4") ? 4 : 5;
    const { socket } = await SocksClient.createConnection({
      command: "connect",
      proxy: { type, host: hostOf(proxy), port: portOf(proxy), userId: user, password },
      destination: { host: hostOf(target), port: portOf(target) },
      timeout: CONNECT_TIMEOUT,
    });
    return socket;
  }

  const authority = `${target.hostname}:${portOf(target)}`;
  const login = user && { "proxy-authorization": `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}` };
  const host = hostOf(proxy);
  const options = {
    method: "CONNECT",
    host,
    port: portOf(proxy),
    path: authority,
    headers: { host: authority, ...login },
    agent: false,
  };
  const request =
    proxy.protocol === "http:"
      ? http.request(options)
      : // Node would otherwise take the name to check from the Host header, which names the target.
        https.request({ ...options, servername: isIP(host) ? "" : host, ca: systemCas().concat(proxyCa ?? []) });
  try {
    const [answer, socket] = await once(request.end(), "connect", { signal: AbortSignal.timeout(CONNECT_TIMEOUT) });
    if (answer.statusCode === 200) return socket;
    socket.destroy();
    throw new Error(`it answered ${answer.statusCode}.`);
  } catch (error) {
    request.on("error", () => undefined).destroy();
    throw error;
  }
}
