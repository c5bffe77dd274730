import { isIP } from "node:net";
import { connect, rootCertificates } from "node:tls";
import type { Config } from "../../shared/config/config.ts";
import type { ConfigPath, Fault } from "../../shared/config/faults.ts";
import { socketAddress } from "../../shared/config/sections/checks.ts";
import { MINUTE, SECOND } from "../../shared/lib/time.ts";
import { codeOf, isUntrustedIssuer } from "../errors.ts";

/** A write to KV can take this long to show in other locations. */
const KV_LAG = MINUTE;

const USE_AN_AGENT =
  'Run an agent in the cluster ("fleetlamp manifest agent"), or put a tunnel in front of it ("fleetlamp manifest tunnel").';
const UNTRUSTED = "has a certificate from a private CA, which a Worker cannot trust.";
const PRIVATE_CA = `${UNTRUSTED} ${USE_AN_AGENT}`;

const PRIVATE_NAME = /^[^.]+$|\.(localhost|local|internal|lan|svc|home\.arpa)\.?$/;
const PRIVATE_ADDRESS = /^((10|127|169\.254|192\.168|172\.(1[6-9]|2\d|3[01]))\.|::1$|(f[cd]..|fe80):)/i;
const MANAGED_API_SERVER = /\.(eks\.amazonaws\.com|azmk8s\.io|k8s\.ondigitalocean\.com|linodelke\.net)$/;

/** What works on this machine and would fail on Cloudflare. */
export function* deployFaults(config: Config): Generator<Fault> {
  const least = (config.refresh + KV_LAG) / SECOND;
  if (config.staleAfter < least * SECOND) {
    const message = `must be at least ${least}s on Cloudflare: one refresh, and the minute that KV may lag. Raise it.`;
    yield { path: ["staleAfter"], message };
  }
  for (const [index, { context, url, ca }] of config.clusters.entries()) {
    if (context) {
      const message = `needs a kubeconfig, which a Worker cannot use. ${USE_AN_AGENT}`;
      yield { path: ["clusters", index, "context"], message };
    }
    if (ca)
      yield {
        path: ["clusters", index, "ca"],
        message: `is a private CA, which a Worker cannot trust. ${USE_AN_AGENT}`,
      };
    else if (url && MANAGED_API_SERVER.test(new URL(url).hostname))
      yield { path: ["clusters", index, "url"], message: PRIVATE_CA };
  }
  yield* portFaults(config);
  for (const { path, url, remedy } of addresses(config)) {
    const host = new URL(url).hostname.replace(/^\[|\]$/g, "");
    if (isIP(host)) yield { path, message: `is a bare IP address, which a Worker cannot reach. ${remedy}` };
    else if (PRIVATE_NAME.test(host))
      yield { path, message: `is a private name, which a Worker cannot resolve. ${remedy}` };
  }
}

/** Unlike a request, a socket may be opened to an IP address, if it is a public one. */
function* portFaults({ components, email }: Config): Generator<Fault> {
  const sockets = components.flatMap(({ targets }, index) =>
    targets.flatMap((target, place) => {
      const address = "tcp" in target && socketAddress(target.tcp);
      const path: ConfigPath = ["components", index, "targets", place, "tcp"];
      const remedies = { port: "Check 465 or 587.", host: "Use a public address, or a heartbeat." };
      return address ? [{ path, host: address.hostname.replace(/^\[|\]$/g, ""), port: address.port, remedies }] : [];
    }),
  );
  if (email) {
    const remedies = { port: "Use smtps:// on port 465.", host: "Use a mail server with a public address." };
    sockets.push({ path: ["email", "smtp"], host: email.smtp.host, port: email.smtp.port, remedies });
  }
  for (const { path, host, port, remedies } of sockets) {
    if (port === 25) yield { path, message: `uses port 25, which Cloudflare blocks. ${remedies.port}` };
    else if (isIP(host) ? PRIVATE_ADDRESS.test(host) : PRIVATE_NAME.test(host))
      yield { path, message: `is private, so a Worker cannot reach it. ${remedies.host}` };
  }
}

function addresses({ clusters, paralus, signIn, components, notify }: Config) {
  const at = (path: ConfigPath, url: string | undefined, remedy = "Give it a public DNS name.") =>
    url ? [{ path, url, remedy }] : [];
  return [
    ...clusters.flatMap(({ url }, index) => at(["clusters", index, "url"], url, USE_AN_AGENT)),
    ...clusters.flatMap(({ probe }, index) => at(["clusters", index, "probe", "http"], probe?.http)),
    ...at(["paralus", "url"], paralus?.url),
    ...at(["signIn", "issuer"], signIn?.issuer),
    ...components.flatMap(({ targets }, index) =>
      targets.flatMap((target, place) =>
        "http" in target ? at(["components", index, "targets", place, "http"], target.http) : [],
      ),
    ),
    ...notify.flatMap(({ url }, index) => at(["notify", index, "url"], url)),
  ];
}

/** Asks each API server, and Paralus, for its certificate. A server that does not answer does not stop the deployment. */
export async function trustFaults({ clusters, paralus }: Config): Promise<Fault[]> {
  const servers = [
    ...clusters.map(({ url }, index) => ({ url, path: ["clusters", index, "url"], message: PRIVATE_CA })),
    {
      url: paralus?.url,
      path: ["paralus", "url"],
      message: `${UNTRUSTED} Give it one from a public CA, or put a tunnel in front of it.`,
    },
  ];
  const untrusted = await Promise.all(
    servers.map(({ url }) => url?.startsWith("https:") && hasPrivateCa(new URL(url))),
  );
  return servers.flatMap(({ path, message }, index) => (untrusted[index] ? [{ path, message }] : []));
}

function hasPrivateCa({ hostname: host, port }: URL): Promise<boolean> {
  // Only public CAs are trusted, because NODE_EXTRA_CA_CERTS has no effect on Cloudflare.
  const socket = connect({
    host,
    servername: host,
    port: Number(port || 443),
    ca: [...rootCertificates],
    timeout: 5 * SECOND,
  });
  return new Promise<boolean>((resolve) => {
    socket.on("error", (error) => resolve(isUntrustedIssuer(codeOf(error))));
    socket.on("secureConnect", () => resolve(false)).on("timeout", () => resolve(false));
  }).finally(() => socket.destroy());
}
