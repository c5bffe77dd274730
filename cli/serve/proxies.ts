import type { IncomingHttpHeaders } from "node:http";
import { BlockList, isIP } from "node:net";

const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** Some proxies add the port, and a socket that listens on IPv6 reports IPv4 peers as `::ffff:10.0.0.1`. */
const bareAddress = (text: string) =>
  text
    .trim()
    .replace(/^\[(.+)\](:\d+)?$/, "$1")
    .replace(/^(?:::ffff:)?(\d+(?:\.\d+){3})(:\d+)?$/i, "$1");

const entriesOf = (header: string | string[] | undefined) => (header ? String(header).split(",") : []);

/** Reads who a request is from, believing `X-Forwarded-*` only as far as the proxies in `trustedProxies` wrote it. */
export function visitorFinder(trustedProxies: readonly string[]) {
  const trusted = new BlockList();
  for (const range of trustedProxies) {
    const [address = "", prefix] = range.split("/");
    if (prefix === undefined) trusted.addAddress(address, familyOf(address));
    else trusted.addSubnet(address, Number(prefix), familyOf(address));
  }
  const isTrusted = (address: string) => trusted.check(address, familyOf(address));

  return (peer: string, headers: IncomingHttpHeaders): { address: string; isHttps: boolean } => {
    let address = bareAddress(peer);
    const isHttps = isTrusted(address) && entriesOf(headers["x-forwarded-proto"])[0]?.trim().toLowerCase() === "https";
    // Each proxy appends the address that it saw. Whatever stands left of the first untrusted one, a visitor wrote.
    for (const hop of entriesOf(headers["x-forwarded-for"]).map(bareAddress).reverse()) {
      if (!isTrusted(address) || !isIP(hop)) break;
      address = hop;
    }
    return { address, isHttps };
  };
}
