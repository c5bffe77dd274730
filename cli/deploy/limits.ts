import { isIP } from "node:net";
import { connect, rootCertificates } from "node:tls";
import type { Config } from "../../shared/config/config.ts";
import type { ConfigPath, Fault } from "../../shared/config/faults.ts";
import { MINUTE, SECOND } from "../../shared/lib/time.ts";
import { codeOf, isUntrustedIssuer } from "../errors.ts";

/** A write to KV can take this long to show in other locations. */
const KV_LAG = MINUTE;

const USE_A_TUNNEL = 'Put a tunnel in front of it ("fleetlamp manifest tunnel"), and give its hostname as the url.';
const PRIVATE_CA = `has a certificate from a private CA, which a Worker cannot trust. ${USE_A_TUNNEL}`;

const PRIVATE_NAME = /^[^.]+$|\.(localhost|local|internal|lan|svc|home\.arpa)\.?$/;
const MANAGED_API_SERVER = /\.(eks\.amazonaws\.com|azmk8s\.io|k8s\.ondigitalocean\.com|linodelke\.net)$/;

/** What works on this machine and would fail on Cloudflare. */
export function* deployFaults(config: Config): Generator<Fault> {
  const least = (config.refresh + KV_LAG) / SECOND;
  if (config.staleAfter < least * SECOND) {
    const message = `must be at least ${least}s on Cloudflare: one refresh, and the minute that KV may lag. Raise it.`;
    yield { path: ["staleAfter"], message };
  }
  for (const [index, { context, url }] of config.clusters.entries()) {
    if (context) {
      const message = `needs a kubeconfig, which a Worker cannot use. ${USE_A_TUNNEL} Add a token from "fleetlamp manifest rbac".`;
      yield { path: ["clusters", index, "context"], message };
    }
    if (url && MANAGED_API_SERVER.test(new URL(url).hostname))
      yield { path: ["clusters", index, "url"], message: PRIVATE_CA };
  }
  for (const { path, url, remedy } of addresses(config)) {
    const host = new URL(url).hostname.replace(/^\[|\]$/g, "");
    if (isIP(host)) yield { path, message: `is a bare IP address, which a Worker cannot reach. ${remedy}` };
    else if (PRIVATE_NAME.test(host))
      yield { path, message: `is a private name, which a Worker cannot resolve. ${remedy}` };
  }
}

function addresses({ clusters, paralus, components, notify }: Config) {
  const at = (path: ConfigPath, url: string | undefined, remedy = "Give it a public DNS name.") =>
    url ? [{ path, url, remedy }] : [];
  return [
    ...clusters.flatMap(({ url }, index) => at(["clusters", index, "url"], url, USE_A_TUNNEL)),
    ...clusters.flatMap(({ probe }, index) => at(["clusters", index, "probe", "http"], probe?.http)),
    ...at(["paralus", "url"], paralus?.url),
    ...components.flatMap(({ targets }, index) =>
      targets.flatMap((target, place) =>
        "http" in target ? at(["components", index, "targets", place, "http"], target.http) : [],
      ),
    ),
    ...notify.flatMap(({ url }, index) => at(["notify", index, "url"], url)),
  ];
}

/** Asks each API server for its certificate. One that does not answer is no reason to hold up a deployment. */
export async function trustFaults({ clusters }: Config): Promise<Fault[]> {
  const untrusted = await Promise.all(clusters.map(({ url }) => url !== undefined && hasPrivateCa(new URL(url))));
  return untrusted.flatMap((is, index) => (is ? [{ path: ["clusters", index, "url"], message: PRIVATE_CA }] : []));
}

function hasPrivateCa({ hostname: host, port }: URL): Promise<boolean> {
  // The public roots alone: NODE_EXTRA_CA_CERTS does not travel with the Worker.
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
