import { cloudflareAdvice } from "../../shared/connections/cloudflare.ts";
import { isObject } from "../../shared/lib/collections.ts";
import { messageOf } from "../../shared/lib/errors.ts";
import { codeOf, isUntrustedIssuer } from "../errors.ts";
import { type Diagnosis, fault } from "./diagnosis.ts";

export interface Reply {
  status: number;
  headers: Headers;
  /** Undefined unless it is JSON. */
  body: unknown;
}

export async function replyOf(response: Response, { skipBody = false } = {}): Promise<Reply> {
  const { status, headers } = response;
  if (skipBody) await response.body?.cancel();
  return { status, headers, body: skipBody ? undefined : await response.json().catch(() => undefined) };
}

/** A proxy can send any status code. Only these bodies are the API server's own. */
export const isFromApiServer = ({ body }: Reply): boolean =>
  isObject(body) && (body.kind === "Status" || "gitVersion" in body);

const TLS_CAUSES: Record<string, string> = {
  CERT_HAS_EXPIRED: "has a certificate that has expired. Renew it.",
  CERT_NOT_YET_VALID: "has a certificate that is not valid yet. Check this machine's clock.",
  ERR_TLS_CERT_ALTNAME_INVALID: "has a certificate for another name. Use a name that the certificate lists.",
  EPROTO: "did not complete a TLS handshake. Check that this port speaks https.",
};

/** Names the step at which a request got no answer. `trust` says how to deal with a private CA here. */
export function unanswered(error: unknown, address: string, trust: string): Diagnosis {
  const host = URL.canParse(address) ? new URL(address).host : "The server";
  const code = codeOf(error) ?? "";
  if (code === "ENOTFOUND" || code === "EAI_AGAIN") {
    return fault("DNS", `${host} does not resolve. Check its spelling, and that it has a DNS record.`);
  }
  if (isUntrustedIssuer(code)) return fault("TLS", `${host} has a certificate from a CA that is not trusted. ${trust}`);
  if (/^(CERT_|ERR_TLS|ERR_SSL|ERR_OSSL|EPROTO)/.test(code)) {
    return fault("TLS", `${host} ${TLS_CAUSES[code] ?? `refused the handshake (${code}). Check the certificates.`}`);
  }
  if (code === "ECONNREFUSED")
    return fault("Connection", `${host} refused it. Check the port, and that the server is up.`);
  if (code === "ABORT_ERR" || /^E(TIMEDOUT|HOSTUNREACH|NETUNREACH|CONNRESET)$/.test(code)) {
    return fault("Connection", `${host} did not answer. Check firewalls, and any VPN that it needs.`);
  }
  return fault("Connection", messageOf(error));
}

const isAccess = ({ status, headers }: Reply) =>
  /cloudflareaccess\.com|\/cdn-cgi\/access\//.test(headers.get("Location") ?? "") ||
  [...headers.keys()].some((name) => name.startsWith("cf-access-")) ||
  ((status === 401 || status === 403) && headers.has("CF-Ray"));

/** Explains an answer that came from a proxy or login page, and not from the expected server. */
export function intercepted(reply: Reply, expected: string): Diagnosis {
  const { status, headers } = reply;
  const advice = cloudflareAdvice(reply);
  if (advice) return fault("Cloudflare", advice);
  if (isAccess(reply)) {
    const remedy =
      "Send a current service token in the headers CF-Access-Client-Id and CF-Access-Client-Secret, and allow it with a Service Auth policy.";
    return fault("Access", `Cloudflare Access answered with its login page or a refusal. ${remedy}`);
  }
  if (headers.has("CF-Ray") && (status === 404 || status >= 500)) {
    return fault(
      "Tunnel",
      `Cloudflare could not reach ${expected} (HTTP ${status}). Check that cloudflared runs, and read its log.`,
    );
  }
  if (status >= 300 && status < 400) {
    return fault(
      "Address",
      `It redirects (HTTP ${status}), perhaps to a login page. Give the address of ${expected} itself.`,
    );
  }
  return fault(
    "Address",
    `Something other than ${expected} answered (HTTP ${status}). Check the address and any proxy.`,
  );
}
